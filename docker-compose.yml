# PNR with its own Kafka and Redis on one machine. See docs/deployment.md.
name: pnr

x-pnr: &pnr
  build:
    context: .
    dockerfile: deploy/Dockerfile
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
    archive: {condition: service_healthy, required: false}
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Time to finish the current poll, which may close a large batch.
  stop_grace_period: 60s

x-settings: &settings
  PNR_KAFKA: kafka:19092
  PNR_REDIS: redis://redis:6379/0
  PNR_PREFIX: ${PNR_PREFIX:-pnr}
  PNR_PARTITIONS: ${PNR_PARTITIONS:-12}
  PNR_REPLICATION: "1"
  PNR_LOG_FORMAT: json
  PNR_SMTP: ${PNR_SMTP:-}
  PNR_MAIL_FROM: ${PNR_MAIL_FROM:-}
  # Off unless .env sets it. See docs/archive.md.
  PNR_ARCHIVE: ${PNR_ARCHIVE:-}
  AWS_ENDPOINT_URL: ${AWS_ENDPOINT_URL:-http://archive:8333}
  AWS_REGION: ${AWS_REGION:-us-east-1}
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}

services:
  kafka:
    image: apache/kafka:4.2.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      # A topic that a producer created by accident would lack PNR's partitions and retention.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 60s
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "19092"]
      interval: 5s
      start_period: 120s

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 120s

  archive:
    image: chrislusf/seaweedfs:4.18
    profiles: [archive]
    restart: unless-stopped
    # Only its S3 service is open to the other containers.
    command:
      - server
      - -dir=/data
      - -volume.max=0
      - -master.volumeSizeLimitMB=1024
      - -master.volumePreallocate=false
      - -master.telemetry=false
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}
    volumes: ["archive:/data"]
    stop_grace_period: 60s
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 120s

  worker:
    <<: *pnr
    command: [worker, --metrics-host, 0.0.0.0, --metrics-port, "9400"]
    environment: *settings
    deploy:
      replicas: ${PNR_WORKERS:-2}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9400/healthz')"]
      interval: 15s
      timeout: 10s
      start_period: 30s

  serve:
    <<: *pnr
    command: [serve, --host, 0.0.0.0, --port, "8400", --no-worker]
    environment:
      <<: *settings
      PNR_TOKEN: ${PNR_TOKEN:?put a long random PNR_TOKEN in .env}
      PNR_ALLOW_HOST: ${PNR_ALLOW_HOST:-}
      # A proxy on this machine reaches the container from an address in one of Docker's ranges.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1,172.16.0.0/12,192.168.0.0/16}
    ports: ["127.0.0.1:8400:8400"]
    volumes: ["search:/var/lib/pnr"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8400/healthz')"]
      interval: 15s
      timeout: 10s
      start_period: 30s

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

volumes:
  kafka:
  redis:
  archive:
  search:
  prometheus:
