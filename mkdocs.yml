site_name: fastrand
theme: readthedocs
markdown_extensions: [tables, fenced_code]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_options: {warn_unknown_params: false}
            heading_level: 3
            inherited_members: true
            members_order: alphabetical
            show_bases: false
            show_overloads: false
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - Guides: [distributions.md, unique.md, vocabulary.md, sampling.md, graphs.md, policies.md, vision.md, functional.md, jit.md, dask.md, porting.md]
  - Running it: [reproducibility.md, threads.md, compilation.md, limits.md, benchmarks.md, figures.md]
  - Reference: [api.md, architecture.md]
