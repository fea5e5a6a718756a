# Two services for the site in network.json. Both end at a `store`, and no node serves two
# services, so they divide the stores between them. docs/segments.md explains every key.
#
#   netcordon segment network.json services.yaml --out plan.json

services:
  # Cameras send clips to a gateway, a GPU host finds objects in them, and a store keeps both.
  - name: video-analytics
    max_latency: 900          # ms, for every chain
    min_trust: 0.6            # no link joins a pair that trusts each other less
    weight: 2                 # this one is served first, if only one can be
    clients: [10.40.8.0/24]   # who may call the first step: the cameras
    steps:
      - type: gateway         # matches `type` in network.json
        work: 2               # GFLOP per request
        payload: 24           # Mbit sent on to the next step
        port: 8554
      - type: inference
        work: 60
        payload: 8
        port: 8001
      - type: store           # the last step sends nothing on, so it has no payload
        work: 1
        port: 9000

  # Sensor readings. With no work, payload or max_latency, it is planned on trust alone.
  - name: telemetry
    max_fanout: 1             # a compromised collector can call only one store
    clients: [10.40.9.0/24]
    steps:
      - {type: collector, port: 5683, protocol: udp}
      - {type: store, port: 8086}
