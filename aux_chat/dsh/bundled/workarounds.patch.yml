# Only the DSH that ships as a Python wheel needs these rows.

# Its conversion kit is not in the wheel.
- id: office-to-pdf
  disabled: true

# The workaround must be in place before this row is imported. A row of our own would load too
# late, so it rides on an expression that the loader evaluates first. The row stays enabled.
- id: workspace-controller
  disabled: !!js >-
    (process.getBuiltinModule('node:module')
      .createRequire(process.env.AUX_CHAT_WORKAROUNDS)(process.env.AUX_CHAT_WORKAROUNDS), false)
