- insert:
    - id: aux-chat
      name: ./host/index.js
