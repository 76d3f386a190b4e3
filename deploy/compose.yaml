# Kafka, PostgreSQL, two workers and the API on one machine. Ports are open to that machine only.
#
#   export POSTGRES_PASSWORD=... TAGTIDE_API_TOKEN=...
#   docker compose -f deploy/compose.yaml up --build
#   tagtide forward posts.jsonl kafka://127.0.0.1:9094/posts
name: tagtide

x-tagtide: &tagtide
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 45s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-store: &store
  TAGTIDE_DB: postgresql://tagtide@postgres/tagtide
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}

services:
  kafka:
    image: apache/kafka:4.0.0
    restart: unless-stopped
    ports: ["127.0.0.1:9094:9094"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://:9093,HOST://:9094
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 15s
      timeout: 15s
      retries: 10

  topics:
    image: apache/kafka:4.0.0
    depends_on:
      kafka: { condition: service_healthy }
    entrypoint: [sh, -ec]
    command:
      - >-
        for topic in posts enriched; do
        /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092
        --create --if-not-exists --partitions 12 --topic "$$topic"; done

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    command: [postgres, -c, shared_buffers=1GB, -c, max_wal_size=4GB]
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: tagtide
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tagtide]
      interval: 5s
      retries: 20

  worker:
    <<: *tagtide
    command: [run, "kafka://kafka:9092/posts", --out, "kafka://kafka:9092/enriched", --metrics, "0.0.0.0:9464"]
    environment: *store
    deploy:
      replicas: 2
    depends_on:
      topics: { condition: service_completed_successfully }
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]
      interval: 15s
      start_period: 60s

  api:
    <<: *tagtide
    command: [serve, --host, 0.0.0.0, --port, "8130", --refresh-every, never]
    ports: ["127.0.0.1:8130:8130"]
    environment:
      <<: *store
      TAGTIDE_API_TOKEN: ${TAGTIDE_API_TOKEN:?choose a token for the API}
    depends_on:
      postgres: { condition: service_healthy }

volumes:
  kafka:
  postgres:
