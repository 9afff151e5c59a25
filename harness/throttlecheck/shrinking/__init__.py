"""What is the smallest project with the same verdict?"""
