"""Reading documents: cost, the choice of libraries, and the choice of passages."""
