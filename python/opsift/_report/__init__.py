"""What the plug-in has counted, what that comes to, and how it is told."""
