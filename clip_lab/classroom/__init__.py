"""What views are run on: the model, the galleries as they become ready, and a student's uploads."""
