# Kafka and PostgreSQL are yours to provide. Set the image and the topics below, then:
#
#   kubectl create secret generic tagtide \
#     --from-literal=TAGTIDE_DB=postgresql://USER:PASSWORD@HOST/NAME --from-literal=TAGTIDE_API_TOKEN=...
#   kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

images:
  - name: tagtide
    newName: registry.example.com/tagtide
    newTag: 0.1.0

configMapGenerator:
  - name: tagtide
    literals:
      - SOURCE=kafka://kafka:9092/posts
      - TAGTIDE_OUT=kafka://kafka:9092/enriched

resources:
  - workers.yaml
  - refresher.yaml
  - api.yaml

patches:
  - path: common.yaml
    target:
      kind: Deployment
