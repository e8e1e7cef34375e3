# On SIGTERM a worker finishes its jobs. Each grace period outlasts the queue's time limit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agnus-worker-reviews
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: worker-reviews}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker-reviews}
    spec:
      terminationGracePeriodSeconds: 930
      containers:
        - name: agnus
          image: agnus
          args: [agnus, worker, --queues, reviews]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agnus-worker-embeddings
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: worker-embeddings}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker-embeddings}
    spec:
      terminationGracePeriodSeconds: 930
      containers:
        - name: agnus
          image: agnus
          args: [agnus, worker, --queues, embeddings]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agnus-worker-analysis
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: worker-analysis}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker-analysis}
    spec:
      terminationGracePeriodSeconds: 3630
      containers:
        - name: agnus
          image: agnus
          args: [agnus, worker, --queues, analysis]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
