"""Answers from a dataset: SQL, questions, probes and proofs of its rows."""
