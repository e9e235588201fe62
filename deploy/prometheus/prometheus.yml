# An example. Make its key with: headcount keys add prometheus --role counts > headcount.key
# Files are relative to this one.
global:
  scrape_interval: 15s
  evaluation_interval: 1m

rule_files:
  - alerts.yml

scrape_configs:
  # One job for each deployment, with a name that starts with "headcount".
  - job_name: headcount
    authorization:
      credentials_file: headcount.key
    # For a server with TLS:
    # scheme: https
    # tls_config:
    #   ca_file: headcount-ca.pem
    static_configs:
      # Every node, not the balancer in front of them.
      - targets: ["127.0.0.1:8080"]
