# Each worker has its own mirrors. Past the limit its pod is evicted, so the volume has room for
# AGNUS_MIRRORS_MB, the fetches since the last trim, and the embedding model.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: agnus
          resources:
            requests: {ephemeral-storage: 17Gi} # with /tmp
      volumes:
        - {name: home, emptyDir: {sizeLimit: 15Gi}}
