"""The user's files: opening and saving studies, exporting, and recovery after a crash."""
