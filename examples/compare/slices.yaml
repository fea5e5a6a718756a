# netcordon compare examples/compare/slices.yaml
name: Slice solvers under a rising load

scenarios:
  - name: waxman-30
    network: {generate: waxman, nodes: 30, degree: 6}
    requests: &requests {generate: poisson, count: 100, size: 2..6}
  - name: germany50
    network: {file: topohub:sndlib/germany50, cpu: 50..100, bandwidth: 50..100}
    requests: *requests

solvers:
  - search
  - grc
  - {solver: least_shared.py:least_shared, label: mine}

parameters:
  rate: [0.01, 0.02, 0.04]

seeds: 3
