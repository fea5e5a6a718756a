services:
  - name: shop
    max_latency: 500
    steps:
      - {type: web, work: 1, payload: 1, port: 80}
      - {type: db, work: 2, port: 5432}
  - {name: mail, steps: [{type: smtp, port: 25}]}
