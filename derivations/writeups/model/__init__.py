"""What a document says: its sentences, its names, and what is in force where."""
