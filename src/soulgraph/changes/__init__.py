"""What the person changes by hand, and how they take it back.

`steps` keeps the history of their changes, and `restoring` puts back the records that one of them replaced.
`rules` and `memories` make the changes that span several packages, and `showing` tells how an item stands.
"""
