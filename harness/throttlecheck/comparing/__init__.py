"""Did an edit change the game?"""
