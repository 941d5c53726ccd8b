- insert:
    - id: aux-chat
      name: ./host/entry.js
