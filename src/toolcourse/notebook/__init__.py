"""What a learner calls in a notebook, the cards that it draws, and their progress."""
