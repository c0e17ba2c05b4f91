# Publishes the course on GitHub Pages. Save it as .github/workflows/pages.yml in a copy of this
# project, and choose "GitHub Actions" as the source under Settings, Pages.
# Add --solutions for self-learners, or --settings FILE for a class.
name: Publish the site
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  pages: write
  id-token: write
concurrency: pages
jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: pip install . && grade site _site
      - uses: actions/upload-pages-artifact@v4
      - id: deploy
        uses: actions/deploy-pages@v4
