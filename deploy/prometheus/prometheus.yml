# An example. Make the key with `agnus key create prometheus`, and save it in the file named below.
rule_files:
  - alerts.yml

scrape_configs:
  - job_name: agnus
    scrape_interval: 30s
    authorization:
      credentials_file: agnus.key
    static_configs:
      # One target is enough: each web process reports the whole installation.
      - targets: ["127.0.0.1:8000"]
