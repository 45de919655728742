"""The check-up, and questions about the whole machine. Fixed looks gather, and code reads them."""
