# netcordon compare examples/compare/segments.yaml
name: Segment solvers against the baselines

scenarios:
  - name: radio-30
    network: {generate: trust, nodes: 30}
    services: {generate: video}
  - name: edge-site
    network: ../edge-site/network.json
    services: ../edge-site/services.yaml

solvers:
  - {solver: search, options: {effort: 0.1}}
  - repair
  - greedy-trust
  - none

seeds: 3
