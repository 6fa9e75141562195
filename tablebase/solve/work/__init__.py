"""Work files, and the records from which a stopped solve resumes."""
