"""What the user watches. Views draw what they are given and know nothing of the study."""
