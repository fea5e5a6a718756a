# Two services for the 40 hosts in hosts.csv. docs/enforcement.md takes them to applied rules.
#
#   netcordon segment hosts.csv services.yaml --out plan.json
#   netcordon export hosts.csv services.yaml plan.json --format nftables --out rules

services:
  - name: shop
    clients: [0.0.0.0/0, "::/0"]   # anyone but a provider
    steps:
      - {type: proxy, port: 443}
      - {type: app, port: 8080}
      - {type: db, port: 5432}

  - name: telemetry
    max_fanout: 2                  # a compromised collector can call only two stores
    clients: [10.50.0.0/16]        # the site's sensors; the providers in this range stay denied
    steps:
      - {type: collector, port: 5683, protocol: udp}
      - {type: store, port: 8086}

# The bastion, the DNS servers and the monitor have a type, so they are cordoned like the rest.
always_allow:
  - {name: ssh, from: {node: bastion-1}, to: providers, port: 22}
  - {name: dns, from: providers, to: {type: dns}, port: 53, protocol: [udp, tcp]}
  - {name: metrics, from: {type: monitor}, to: providers, port: 9100}
