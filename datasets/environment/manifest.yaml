version: 1
scenarios:
  - bakery-flour-order.yaml
  - vet-lab-results.yaml
  - roofing-tender.yaml
