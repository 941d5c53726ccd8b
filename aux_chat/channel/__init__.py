"""What all plugins share: the registry, dispatch, payload checks and the ledger."""
