"""What runs on the sites and what it talks to, whatever the questionnaire asks, and the risks that follow."""
