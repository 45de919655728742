"""What every layer uses: errors, ids, logs, transactions and `Services`."""
