"""What every form in a browser needs: reading it, acting on it once, and handing it back with a reason."""
