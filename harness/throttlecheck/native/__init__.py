"""What does the editor do on the real clock?"""
