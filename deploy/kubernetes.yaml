# Replicas of the daemon on one shared volume. Needs Kubernetes 1.30; docs/deployment.md has the commands.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: bruno-workspace
spec:
  # The storage must honour file locks, as NFSv4 and CephFS do: they keep the replicas' edits apart.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bruno-headless
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: bruno-headless
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bruno-headless
    spec:
      automountServiceAccountToken: false
      # A service called bruno-mcp would otherwise set BRUNO_MCP_PORT.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: daemon
          # Your own build, pushed to where the cluster can pull it.
          image: bruno-headless:0.1.0
          env:
            - name: BRUNO_MCP_TOKEN_FILE
              value: /run/secrets/bruno/token
          ports:
            - name: http
              containerPort: 3847
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Go on accepting until the service has stopped sending calls here.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: workspace, mountPath: /workspace}
            - {name: token, mountPath: /run/secrets/bruno, readOnly: true}
      volumes:
        - name: workspace
          persistentVolumeClaim:
            claimName: bruno-workspace
        - name: token
          secret:
            secretName: bruno-headless
---
apiVersion: v1
kind: Service
metadata:
  name: bruno-headless
spec:
  selector:
    app.kubernetes.io/name: bruno-headless
  # Contexts and stored runs live in one replica's memory, so a client stays with one.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 3847, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bruno-headless
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: bruno-headless
