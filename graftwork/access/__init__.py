"""Who may do what, and how much: the policy, tokens from an issuer, the budget, limits and TLS."""
