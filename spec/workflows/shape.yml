description: Turn an idea into a project's documents and tasks, and have the Keeper judge them.
category: project

# The Keeper's gaps go back to the shaping twice at most.
steps: [shape, keeper]
