# authoring/site.py supplies the pages and the navigation.
site_name: Writing LangChain tools
strict: true
use_directory_urls: false
theme:
  name: material
  font: false # no request to another site
  features: [navigation.footer, navigation.sections, content.code.copy, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: teal}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal}
extra_css: [site.css]
markdown_extensions:
  - md_in_html
  - tables
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
