description: A fresh agent says whether it could begin from the project's files alone.
category: project

steps: [keeper]
