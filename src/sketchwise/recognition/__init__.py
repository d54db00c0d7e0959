"""Using a trained model. Nothing here imports PyTorch."""
