# The container that `houdi runner install --enter-host` makes. IT IS ROOT ON THE HOST: each job enters the host's
# namespaces, and the container isolates nothing. Only the runner's HOUDI_SECURITY_PROFILE, in runner.env, limits it.
#   export HOUDI_HOME=~/.local/share/houdi
#   docker compose -f infra/compose.host.yaml up --build --detach
services:
  runner:
    build: { context: .., dockerfile: runner/Dockerfile }
    env_file: ${HOUDI_HOME:?}/runner.env
    environment:
      HOUDI_ENTER_HOST: "true"
      HOUDI_HOME: ${HOUDI_HOME:?}
      HOUDI_WORKSPACE_DIR: ${HOUDI_HOME:?}/workspace
    user: "0:0"
    read_only: true
    privileged: true
    pid: host
    network_mode: host
    restart: unless-stopped
    stop_grace_period: 30s
    tmpfs: ["/tmp:size=512m,mode=1777"]
    logging: { driver: json-file, options: { max-size: 10m } }
    volumes:
      - ${HOUDI_HOME:?}:${HOUDI_HOME:?}
