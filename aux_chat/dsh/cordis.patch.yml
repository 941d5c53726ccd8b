# By its package's name: an older DSH would look for a relative path in the profile, and not start.
- insert:
    - id: aux-chat
      name: dsh-aux-chat
