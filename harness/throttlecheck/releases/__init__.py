"""Has a Scratch release changed?"""
