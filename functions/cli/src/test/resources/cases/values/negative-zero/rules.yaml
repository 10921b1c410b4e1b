tables:
  - {source: plain, key: [id], columns: {n: int}}
  - {source: cells, key: [id], columns: {d: double precision, a: "double precision[]"}}
