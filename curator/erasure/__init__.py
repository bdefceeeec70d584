"""Takes conversations out of the workspace, with everything that was made from them."""
