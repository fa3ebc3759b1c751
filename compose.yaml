# PostgreSQL and two servers behind one address. docs/operations.md explains it.
name: lineal

x-lineal: &lineal
  build: .
  init: true
  restart: unless-stopped
  # A server takes up to 30 s to finish its requests and empty its inbox.
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # The variables that lineal.yml names.
  env_file:
    - {path: lineal.env, required: false}
  environment:
    LINEAL_STORE: postgresql://lineal@postgres/lineal
    PGPASSWORD: ${LINEAL_DATABASE_PASSWORD:?Set it to a password for the store}
  volumes:
    - ${LINEAL_PROJECT:?Set it to the folder that has or will have lineal.yml}:/project:ro
  depends_on:
    postgres: {condition: service_healthy}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb
    command: [postgres, -c, max_connections=200, -c, shared_buffers=1GB]
    environment:
      POSTGRES_USER: lineal
      POSTGRES_PASSWORD: ${LINEAL_DATABASE_PASSWORD:?Set it to a password for the store}
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # While it sets itself up, it answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lineal]
      interval: 5s
      retries: 20

  server:
    <<: *lineal
    deploy:
      replicas: ${LINEAL_SERVERS:-2}

  proxy:
    image: nginx:1.28
    restart: unless-stopped
    ports:
      - ${LINEAL_LISTEN:-127.0.0.1:5000}:8080
    configs:
      - {source: proxy, target: /etc/nginx/conf.d/default.conf}
    depends_on:
      server: {condition: service_healthy}

  gateway:
    <<: *lineal
    profiles: [gateway]
    command: [gateway, --host, 0.0.0.0, --port, "3306", --auth, --tls-cert, /run/secrets/gateway]
    ports:
      - ${LINEAL_GATEWAY_LISTEN:-127.0.0.1:3306}:3306
    secrets: [gateway]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 3306))"]

configs:
  proxy:
    content: |
      # Docker's name server, which lists the servers as they come and go.
      resolver 127.0.0.11 valid=5s ipv6=off;
      upstream lineal {
        zone lineal 64k;
        least_conn;
        server server:5000 resolve;
      }
      server {
        listen 8080;
        access_log off;
        client_max_body_size 1g;
        large_client_header_buffers 4 64k;
        location / {
          proxy_pass http://lineal;
          proxy_http_version 1.1;
          proxy_set_header Host $$http_host;
          proxy_connect_timeout 2s;
          proxy_read_timeout 1h;
          proxy_buffering off;
        }
      }

secrets:
  # A certificate and its key, in PEM.
  gateway:
    environment: LINEAL_GATEWAY_PEM

volumes:
  store:
