# Agnus on Kubernetes, with your PostgreSQL and Redis. See docs/run/deployment.md.
# It needs a Secret named agnus, with DATABASE_URL, REDIS_URL, SECRET_KEY and FEEDBACK_SECRET.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: agnus
labels:
  - pairs: {app.kubernetes.io/name: agnus}
    includeSelectors: true

images:
  - name: agnus
    newName: agnus # where you pushed the image
    newTag: 0.1.0

configMapGenerator:
  - name: agnus
    literals:
      - AGNUS_BASE_URL=https://agnus.example.com
      - AGNUS_LOG_FORMAT=json
      - AGNUS_TRUSTED_PROXIES=10.0.0.0/8 # narrow it to your ingress
      # The volume `home` in patches/workers.yaml must stay larger than this.
      - AGNUS_MIRRORS_MB=10000

resources:
  - migrate.yaml
  - web.yaml
  - workers.yaml
  - scheduler.yaml

patches:
  - path: patches/pods.yaml
    target: {kind: Deployment|Job}
  - path: patches/after-migration.yaml
    target: {kind: Deployment}
  - path: patches/heartbeat.yaml
    target: {kind: Deployment, name: agnus-(worker-.*|scheduler)}
  - path: patches/workers.yaml
    target: {kind: Deployment, name: agnus-worker-.*}
