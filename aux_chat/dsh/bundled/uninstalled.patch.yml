# Loads the plugin from the Python package, for a profile in which it is not installed.
- insert:
    - id: aux-chat
      name: ../host/entry.js
