# Copy the entries that you want into the file that AGNUS_CONFIG names.
# docs/run/configuration.md says how to install the tools.
analysers:
  - name: typescript-compiler
    command:
      - /opt/agnus/analysers/node_modules/.bin/tsc
      - --noEmit
      - --strictNullChecks
      - --skipLibCheck
      - --esModuleInterop
      - --allowImportingTsExtensions
      - --experimentalDecorators
      - --pretty
      - "false"
      - --target
      - esnext
      - --module
      - preserve
      - --moduleDetection
      - force
      - --jsx
      - preserve
      - "{all_files}"
    files: ["*.ts", "*.tsx", "*.mts", "*.cts"]
    format: tsc
    # Globals and inherited members that only the project's dependencies declare.
    ignore: [TS2304, TS2339, TS2551, TS2552, TS4112, TS4113, TS2578]
    timeout: 300

  - name: eslint-config-strict
    command:
      - /opt/agnus/analysers/node_modules/.bin/eslint
      - --config=/opt/agnus/analysers/eslint.config.mjs
      - --format=json
      - "{files}"
    files: ["*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.cts"]
    format: eslint
    severity: error

  - name: mypy
    command:
      - mypy
      - --config-file=
      - --cache-dir=/dev/null
      - --no-site-packages
      - --ignore-missing-imports
      - --explicit-package-bases
      - --output=json
      - "{all_files}"
    files: ["*.py"]
    context: ["*.pyi"]
    environment: {MYPYPATH: src}
    format: mypy
    timeout: 300
