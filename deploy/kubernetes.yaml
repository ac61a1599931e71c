# Replicas of the daemon on one shared volume, with Valkey for their contexts and runs.
# Needs Kubernetes 1.30; docs/deployment.md has the commands.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: bruno-workspace
spec:
  # The storage must honour file locks, as NFSv4 and CephFS do. Replicas use them to edit safely.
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
          image: bruno-headless:0.2.0
          env:
            - name: BRUNO_MCP_TOKEN_FILE
              value: /run/secrets/bruno/token
            - name: BRUNO_SECRETS_KEY_FILE
              value: /run/secrets/bruno/secrets-key
            - name: BRUNO_STATE_URL_FILE
              value: /run/secrets/bruno/state-url
            # - {name: BRUNO_MCP_TOKENS_FILE, value: /run/secrets/bruno/tokens}
            # - {name: BRUNO_OIDC_ISSUER, value: "https://login.example.com"}
            # - {name: BRUNO_PUBLIC_URL, value: "https://bruno.example.com/mcp"}
          ports:
            - name: http
              containerPort: 3847
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Keep accepting calls until the service has stopped routing to this pod.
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
            - {name: secrets, mountPath: /run/secrets/bruno, readOnly: true}
      volumes:
        - name: workspace
          persistentVolumeClaim:
            claimName: bruno-workspace
        - name: secrets
          secret:
            secretName: bruno-headless
            items:
              - {key: token, path: token}
              - {key: secrets-key, path: secrets-key}
              - {key: state-url, path: state-url}
              # - {key: tokens, path: tokens}
---
apiVersion: v1
kind: Service
metadata:
  name: bruno-headless
spec:
  selector:
    app.kubernetes.io/name: bruno-headless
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
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: bruno-valkey
spec:
  serviceName: bruno-valkey
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: bruno-valkey
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bruno-valkey
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: valkey
          image: valkey/valkey:9
          # A full store refuses new runs. With eviction, it would silently forget logins instead.
          # The password is passed on stdin, to keep it off the command line.
          command:
            - sh
            - -c
            - |
              exec valkey-server - --dir /data --appendonly yes --maxmemory 1gb --maxmemory-policy noeviction <<END
              requirepass "$PASSWORD"
              END
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: bruno-headless, key: store-password}
          ports:
            - name: valkey
              containerPort: 6379
          readinessProbe:
            # The port is open while the server is still loading its data.
            exec:
              command: [sh, -c, 'REDISCLI_AUTH="$PASSWORD" valkey-cli ping | grep -q PONG']
            periodSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            # Rewriting the append-only file can take as much memory again as the data.
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 4Gi
---
apiVersion: v1
kind: Service
metadata:
  name: bruno-valkey
spec:
  selector:
    app.kubernetes.io/name: bruno-valkey
  ports:
    - {name: valkey, port: 6379, targetPort: valkey}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bruno-valkey
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: bruno-valkey
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: bruno-headless
      ports:
        - port: valkey
