AWSTemplateFormatVersion: "2010-09-09"
# LanguageExtensions fills in the parameters before SAM decides whether to publish a version.
# Without it, a changed setting would never reach the alias that the triggers call.
Transform: [AWS::LanguageExtensions, AWS::Serverless-2016-10-31]
Description: >-
  Tailrace keeps SQL tables equal to a source database. Each function is created only when its
  first parameter is set. See samconfig.toml and docs/deploying.md.

# Two rules keep SAM's transforms working, and .ci/check-template.py checks both:
# - An entry of Policies that is an !If is never shared by an anchor, since SAM rewrites it in place.
# - In a resource with a condition, a required property takes a parameter by !Sub. LanguageExtensions
#   drops a !Ref there when the condition is false.

Metadata:
  cfn-lint:
    config:
      # W1100 warns that YAML merges need packaging, which `sam deploy` does.
      ignore_checks: [W1100]

Parameters:
  DestinationUrl:
    Type: String
    Default: ""
    AllowedPattern: &url-without-password '^$|jdbc:(mysql|mariadb|postgresql)://(?!.*[Pp][Aa][Ss][Ss][Ww][Oo][Rr][Dd]\d?=)[^@]+'
    ConstraintDescription: must be a MySQL or PostgreSQL JDBC URL with no password in it
    Description: JDBC URL without the login. Optional if the secret has engine, host and dbname.
  DestinationSecretArn:
    Type: String
    Default: ""
    AllowedPattern: &secret-arn '^$|arn:[^:]+:secretsmanager:.+-[A-Za-z0-9]{6}'
    ConstraintDescription: &whole-arn must be the whole ARN of a secret
    Description: A secret with username and password. Needed for Kafka, S3, capture and verify.
  SameDestination:
    Type: String
    Default: ""
    Description: With Kafka, when the destination's address changes but its data does not. Repeat the new DestinationUrl, or the new DestinationSecretArn if there is no URL.
  CaBundle:
    Type: String
    Default: ""
    AllowedPattern: ^$|s3://.+/.+
    Description: s3:// URI of the PEM file that verifies the databases, such as RDS's global-bundle.pem.
  Rules:
    Type: String
    Default: ""
    Description: s3:// URI of a rules file, or the rules as one line of YAML.
  MaskSecretArn:
    Type: String
    Default: ""
    AllowedPattern: *secret-arn
    ConstraintDescription: *whole-arn
    Description: The key of hashed columns. Leave empty to have one generated. When you recreate a stack, give the old one's output MaskSecretId.
  SubnetIds:
    Type: String
    Default: ""
    AllowedPattern: ^$|subnet-[0-9a-f]+(,subnet-[0-9a-f]+)*
    Description: Comma-separated subnets from which the databases can be reached. Empty means no VPC.
  SecurityGroupIds:
    Type: String
    Default: ""
    AllowedPattern: ^$|sg-[0-9a-f]+(,sg-[0-9a-f]+)*
  KmsKeyArns:
    Type: String
    Default: ""
    Description: Comma-separated customer managed keys of the secrets and buckets named here, if any.
  MemorySize:
    Type: Number
    Default: 3008
    MinValue: 512
    MaxValue: 10240
    Description: MB for Kafka, S3 and capture. They decode and write on two threads, and 1769 MB buys one vCPU.
  SnapStart:
    Type: String
    Default: PublishedVersions
    AllowedValues: [PublishedVersions, None]
    Description: None for a Region that lacks SnapStart.

  KafkaTopics:
    Type: String
    Default: ""
    AllowedPattern: '^$|[\w.-]+(,[\w.-]+){0,9}'
    # TopicOrder keeps the list and 24 more characters in its id, which holds 1 KB.
    MaxLength: 1000
    ConstraintDescription: must be up to ten topics, separated by commas alone
    Description: Turns on the Kafka function. Up to ten topics, comma-separated. A deployed topic keeps its place, so add at the end, and remove one by putting - in its place.
  KafkaCluster:
    Type: String
    Default: ""
    AllowedPattern: '^$|arn:[^:]+:kafka:.+:cluster/.+/.+|[\w.-]+:\d+(,[\w.-]+:\d+){0,9}'
    Description: The ARN of an MSK cluster, or comma-separated host:port of self-managed brokers.
  KafkaSecretArn:
    Type: String
    Default: ""
    AllowedPattern: *secret-arn
    ConstraintDescription: *whole-arn
    Description: For SASL, which needs TLS on the brokers, username and password. For mutual TLS, certificate and privateKey. Without it, MSK uses IAM.
  KafkaAuthentication:
    Type: String
    Default: SASL_SCRAM_512_AUTH
    AllowedValues: [BASIC_AUTH, SASL_SCRAM_256_AUTH, SASL_SCRAM_512_AUTH, CLIENT_CERTIFICATE_TLS_AUTH]
    Description: How that secret is used. BASIC_AUTH is SASL/PLAIN.
  KafkaRootCaSecretArn:
    Type: String
    Default: ""
    AllowedPattern: *secret-arn
    ConstraintDescription: *whole-arn
    Description: Self-managed brokers with a private CA. A secret with the key certificate.
  KafkaSubnetIds:
    Type: String
    Default: ""
    AllowedPattern: ^$|subnet-[0-9a-f]+(,subnet-[0-9a-f]+){0,2}
    Description: Self-managed brokers in a VPC. Up to three subnets, comma-separated. Ignored for MSK.
  KafkaSecurityGroupId:
    Type: String
    Default: ""
    AllowedPattern: ^$|sg-[0-9a-f]+
  KafkaProvisionedPollers:
    Type: Number
    Default: 0
    MinValue: 0
    MaxValue: 200
    Description: Pollers kept ready for each topic, billed extra. 0 means on demand.
  KafkaMaximumPollers:
    Type: Number
    # A poller group may total 2,000: ten topics, each with this and the 10 of its size check.
    Default: 190
    MinValue: 1
    MaxValue: 2000
    Description: The most provisioned pollers for each topic. At least KafkaProvisionedPollers.
  KafkaSizeCheck:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Reads each topic a second time, to report the records over 6 MB that Lambda drops.

  S3Bucket:
    Type: String
    Default: ""
    AllowedPattern: ^$|[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]
    Description: Turns on the S3 function. The name of the bucket that receives change files.
  CreateS3Bucket:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: true creates the bucket. An existing one must send its events to EventBridge or to the queue.
  S3Prefix:
    Type: String
    Default: ""
    # Notifications match the encoded key, so any other character could silently match nothing.
    AllowedPattern: '^$|[\w.-][\w./-]*'
    ConstraintDescription: must hold only letters, digits and _ . - / and not start with /
    Description: Only keys that start with this are read, such as dms/.
  S3Concurrency:
    Type: Number
    Default: 4
    MinValue: 2
    MaxValue: 1000
    Description: The most invocations that apply files at once.
  DmsEndpointArn:
    Type: String
    Default: ""
    AllowedPattern: ^$|arn:[^:]+:dms:.+:endpoint:.+
    Description: The DMS target endpoint that writes the files, to read their delimiter and null marker from.

  SchemaRegistryUrl:
    Type: String
    Default: ""
    AllowedPattern: ^$|https?://[^@\s]+
    ConstraintDescription: must be an https:// or http:// URL with no login in it
    Description: A Confluent-compatible or Apicurio registry, for Avro from Kafka or S3.
  SchemaRegistrySecretArn:
    Type: String
    Default: ""
    AllowedPattern: *secret-arn
    ConstraintDescription: *whole-arn
    Description: A secret with that registry's login, if it needs one.
  GlueSchemaRegistry:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: true lets the Kafka and S3 functions read this account's schemas in the Glue Schema Registry.

  CaptureSecretArn:
    Type: String
    Default: ""
    AllowedPattern: *secret-arn
    ConstraintDescription: *whole-arn
    Description: Turns on the capture function. A secret with the login of the source database.
  CaptureUrl:
    Type: String
    Default: ""
    AllowedPattern: *url-without-password
    ConstraintDescription: must be a MySQL or PostgreSQL JDBC URL with no password in it
    Description: JDBC URL of the source without the login. Optional if the secret has engine, host and dbname.
  CaptureSourceName:
    Type: String
    Default: ""
    Description: What the rules call this source, as {server}. Optional.
  CapturePolledTables:
    Type: String
    Default: ""
    Description: Tables to poll by update timestamp. Those with capture triggers need no listing.
  CaptureSchedule:
    Type: String
    Default: rate(1 minute)

  SourceSecretArn:
    Type: String
    Default: ""
    AllowedPattern: *secret-arn
    ConstraintDescription: *whole-arn
    Description: Turns on the verify function, which repairs the copy. A secret with a read-only login to the source.
  SourceUrl:
    Type: String
    Default: ""
    AllowedPattern: *url-without-password
    ConstraintDescription: must be a MySQL or PostgreSQL JDBC URL with no password in it
    Description: JDBC URL of that source without the login. Optional if the secret has engine, host and dbname.
  SourceName:
    Type: String
    Default: ""
    Description: What the rules call that source, as {server}. The connector's topic.prefix, or CaptureSourceName.
  VerifySchedule:
    Type: String
    Default: rate(15 minutes)
  VerifyRowsPerSecond:
    Type: Number
    Default: 20000
    MinValue: 1
    Description: The most rows that the verify function reads from the source in a second.
  ProofAlarmSeconds:
    Type: Number
    Default: 604800
    MinValue: 1
    Description: How long a table may go without being proved equal to its source.

  RedshiftCluster:
    Type: String
    Default: ""
    Description: Turns on the Spectrum cost report. The identifier of a provisioned cluster.
  RedshiftWorkgroup:
    Type: String
    Default: ""
    Description: Turns on the same report for a Serverless workgroup instead.
  RedshiftDatabase:
    Type: String
    Default: dev
  RedshiftSecretArn:
    Type: String
    Default: ""
    AllowedPattern: *secret-arn
    ConstraintDescription: *whole-arn
    Description: A login that sees all users' queries. With no secret and no user, the function's role logs in.
  RedshiftUser:
    Type: String
    Default: ""
    Description: A cluster's database user to log in as, in place of a secret.
  SpectrumSchedule:
    Type: String
    Default: cron(30 0 * * ? *)
    Description: When the report runs, in UTC. Choose an hour at which the cluster is not paused.
  SpectrumPriceUsdPerTb:
    Type: Number
    Default: 5
    MinValue: 0
  SpectrumMonthlyBudgetUsd:
    Type: Number
    Default: 100
    MinValue: 1

  DmsTasks:
    Type: String
    Default: ""
    Description: Turns on the DMS watch. Comma-separated task names or ARNs, or the word all.

  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: ^$|.+@.+
    Description: Subscribed to the alarm topic. Optional.
  LagAlarmSeconds:
    Type: Number
    Default: 900
    MinValue: 1

Rules:
  WritingNeedsALogin:
    RuleCondition: !Or
      - !Not [!Equals [!Ref KafkaTopics, ""]]
      - !Not [!Equals [!Ref S3Bucket, ""]]
      - !Not [!Equals [!Ref CaptureSecretArn, ""]]
      - !Not [!Equals [!Ref SourceSecretArn, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref DestinationSecretArn, ""]]
        AssertDescription: Set DestinationSecretArn to a secret with the destination's login.
  SubnetsNeedASecurityGroup:
    RuleCondition: !Or [!Not [!Equals [!Ref SubnetIds, ""]], !Not [!Equals [!Ref SecurityGroupIds, ""]]]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref SubnetIds, ""]], !Not [!Equals [!Ref SecurityGroupIds, ""]]]
        AssertDescription: Set SubnetIds and SecurityGroupIds together.
  TopicsNeedACluster:
    RuleCondition: !Not [!Equals [!Ref KafkaTopics, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref KafkaCluster, ""]]
        AssertDescription: Set KafkaCluster to an MSK cluster's ARN or to the brokers' addresses.
  KafkaSubnetsNeedASecurityGroup:
    RuleCondition: !Not [!Equals [!Ref KafkaSubnetIds, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref KafkaSecurityGroupId, ""]]
        AssertDescription: Set KafkaSecurityGroupId together with KafkaSubnetIds.
  RegistryLoginNeedsAUrl:
    RuleCondition: !Not [!Equals [!Ref SchemaRegistrySecretArn, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref SchemaRegistryUrl, ""]]
        AssertDescription: Set SchemaRegistryUrl together with SchemaRegistrySecretArn.
  OneWarehouse:
    RuleCondition: !Not [!Equals [!Ref RedshiftWorkgroup, ""]]
    Assertions:
      - Assert: !And [!Equals [!Ref RedshiftCluster, ""], !Equals [!Ref RedshiftUser, ""]]
        AssertDescription: RedshiftWorkgroup excludes RedshiftCluster and RedshiftUser.
  OneWarehouseLogin:
    RuleCondition: !Not [!Equals [!Ref RedshiftUser, ""]]
    Assertions:
      - Assert: !Equals [!Ref RedshiftSecretArn, ""]
        AssertDescription: Set RedshiftUser or RedshiftSecretArn, not both.

Conditions:
  UseKafka: !Not [!Equals [!Ref KafkaTopics, ""]]
  UseS3: !Not [!Equals [!Ref S3Bucket, ""]]
  UseCapture: !Not [!Equals [!Ref CaptureSecretArn, ""]]
  UseVerify: !Not [!Equals [!Ref SourceSecretArn, ""]]
  UseSpectrum: !Or [!Condition HasRedshiftCluster, !Not [!Equals [!Ref RedshiftWorkgroup, ""]]]
  UseDmsWatch: !Not [!Equals [!Ref DmsTasks, ""]]
  UseDestination: !Or [!Condition UseKafka, !Condition UseS3, !Condition UseCapture, !Condition UseVerify]
  UseTriggers: !Or [!Condition UseKafka, !Condition UseS3]

  InVpc: !And [!Not [!Equals [!Ref SubnetIds, ""]], !Not [!Equals [!Ref SecurityGroupIds, ""]]]
  HasCaBundle: !Not [!Equals [!Ref CaBundle, ""]]
  RulesInS3: !Equals [!Select [0, !Split [":", !Sub "${Rules}:-"]], s3]
  HasKmsKeys: !Not [!Equals [!Ref KmsKeyArns, ""]]
  HasDestinationSecret: !Not [!Equals [!Ref DestinationSecretArn, ""]]
  HasMaskSecret: !Not [!Equals [!Ref MaskSecretArn, ""]]
  GenerateMaskSecret: !And [!Condition UseDestination, !Not [!Condition HasMaskSecret]]
  HasRegistrySecret: !Not [!Equals [!Ref SchemaRegistrySecretArn, ""]]
  ReadsGlueSchemas: !Equals [!Ref GlueSchemaRegistry, "true"]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

  IsMsk: !Equals [!Select [0, !Split [":", !Sub "${KafkaCluster}:-"]], arn]
  KafkaLogsInByIam: !And [!Condition IsMsk, !Equals [!Ref KafkaSecretArn, ""]]
  HasKafkaSecret: !Not [!Equals [!Ref KafkaSecretArn, ""]]
  MskLogsInBySecret: !And [!Condition IsMsk, !Condition HasKafkaSecret]
  # Lambda takes a CA and subnets only for self-managed brokers.
  HasKafkaRootCa: !And [!Not [!Condition IsMsk], !Not [!Equals [!Ref KafkaRootCaSecretArn, ""]]]
  HasKafkaSubnet1: !And [!Not [!Condition IsMsk], !Not [!Equals [!Ref KafkaSubnetIds, ""]]]
  # Lists are padded with dashes, since selecting past the end is an error.
  HasKafkaSubnet2: !And [!Condition HasKafkaSubnet1, !Not [!Equals [!Select [1, &kafka-subnets !Split [",", !Sub "${KafkaSubnetIds},-,-"]], "-"]]]
  HasKafkaSubnet3: !And [!Condition HasKafkaSubnet1, !Not [!Equals [!Select [2, *kafka-subnets], "-"]]]
  HasKafkaAccess: !Or [!Condition HasKafkaSecret, !Condition HasKafkaRootCa, !Condition HasKafkaSubnet1]
  PollersInVpc: !Or [!Condition IsMsk, !Condition HasKafkaSubnet1]
  PollersNeedRights: !Or [!Condition IsMsk, !Condition HasKafkaAccess]
  PollersProvisioned: !Not [!Equals [!Ref KafkaProvisionedPollers, "0"]]
  ChecksSizes: !And [!Condition UseKafka, !Equals [!Ref KafkaSizeCheck, "true"]]
  HasTopic1: !And [!Condition UseKafka, !Not [!Equals [!Select [0, &topics !Split [",", !Sub "${KafkaTopics},-,-,-,-,-,-,-,-,-"]], "-"]]]
  HasTopic2: !And [!Condition UseKafka, !Not [!Equals [!Select [1, *topics], "-"]]]
  HasTopic3: !And [!Condition UseKafka, !Not [!Equals [!Select [2, *topics], "-"]]]
  HasTopic4: !And [!Condition UseKafka, !Not [!Equals [!Select [3, *topics], "-"]]]
  HasTopic5: !And [!Condition UseKafka, !Not [!Equals [!Select [4, *topics], "-"]]]
  HasTopic6: !And [!Condition UseKafka, !Not [!Equals [!Select [5, *topics], "-"]]]
  HasTopic7: !And [!Condition UseKafka, !Not [!Equals [!Select [6, *topics], "-"]]]
  HasTopic8: !And [!Condition UseKafka, !Not [!Equals [!Select [7, *topics], "-"]]]
  HasTopic9: !And [!Condition UseKafka, !Not [!Equals [!Select [8, *topics], "-"]]]
  HasTopic10: !And [!Condition UseKafka, !Not [!Equals [!Select [9, *topics], "-"]]]
  ChecksTopic1: !And [!Condition ChecksSizes, !Condition HasTopic1]
  ChecksTopic2: !And [!Condition ChecksSizes, !Condition HasTopic2]
  ChecksTopic3: !And [!Condition ChecksSizes, !Condition HasTopic3]
  ChecksTopic4: !And [!Condition ChecksSizes, !Condition HasTopic4]
  ChecksTopic5: !And [!Condition ChecksSizes, !Condition HasTopic5]
  ChecksTopic6: !And [!Condition ChecksSizes, !Condition HasTopic6]
  ChecksTopic7: !And [!Condition ChecksSizes, !Condition HasTopic7]
  ChecksTopic8: !And [!Condition ChecksSizes, !Condition HasTopic8]
  ChecksTopic9: !And [!Condition ChecksSizes, !Condition HasTopic9]
  ChecksTopic10: !And [!Condition ChecksSizes, !Condition HasTopic10]

  NewBucket: !And [!Condition UseS3, !Equals [!Ref CreateS3Bucket, "true"]]
  ExistingBucket: !And [!Condition UseS3, !Equals [!Ref CreateS3Bucket, "false"]]
  HasS3Prefix: !Not [!Equals [!Ref S3Prefix, ""]]
  HasDmsEndpoint: !Not [!Equals [!Ref DmsEndpointArn, ""]]

  HasRedshiftCluster: !Not [!Equals [!Ref RedshiftCluster, ""]]
  HasRedshiftSecret: !Not [!Equals [!Ref RedshiftSecretArn, ""]]
  HasRedshiftUser: !Not [!Equals [!Ref RedshiftUser, ""]]

Globals:
  Function:
    Runtime: java25

Resources:
  # ---- What the functions that write to the destination share ----

  DestinationAccess:
    Type: AWS::IAM::ManagedPolicy
    Condition: UseDestination
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource:
              - !If [HasDestinationSecret, !Ref DestinationSecretArn, !Ref AWS::NoValue]
              - &mask-secret !If [HasMaskSecret, !Ref MaskSecretArn, !Ref MaskSecret]
          # The functions cannot read the vault. Only an operator's replay does.
          - Effect: Allow
            Action: s3:PutObject
            Resource: !Sub ${Vault.Arn}/*
          - !If
            - RulesInS3
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Join ["", [!Sub "arn:${AWS::Partition}:s3:::", !Select [1, !Split ["s3://", !Sub "${Rules}s3://-"]]]]
            - !Ref AWS::NoValue
          - !If
            - HasCaBundle
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Join ["", [!Sub "arn:${AWS::Partition}:s3:::", !Select [1, !Split ["s3://", !Sub "${CaBundle}s3://-"]]]]
            - !Ref AWS::NoValue
          - &decrypt !If
            - HasKmsKeys
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !Split [",", !Ref KmsKeyArns]
            - !Ref AWS::NoValue
          # Every function has this. Logs that arrive after a delete would bring their group back,
          # and the next deployment would find its name taken.
          - &no-new-log-group {Effect: Deny, Action: "logs:CreateLogGroup", Resource: "*"}

  # Holds the set-aside records of tables with masked or excluded columns.
  Vault:
    Type: AWS::S3::Bucket
    Condition: UseDestination
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties: &private-bucket
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  VaultPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: UseDestination
    Properties:
      Bucket: !Ref Vault
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Vault.Arn, !Sub "${Vault.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}

  # Never rotate it: another key gives other hashes for the same values.
  MaskSecret:
    Type: AWS::SecretsManager::Secret
    Condition: GenerateMaskSecret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: !Sub The key of the columns that ${AWS::StackName} hashes.
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}

  # ---- Kafka ----

  KafkaLogs:
    Type: AWS::Logs::LogGroup
    Condition: UseKafka
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}-kafka
      RetentionInDays: 30

  KafkaFunction:
    Type: AWS::Serverless::Function
    Condition: UseKafka
    # No record may go to a new destination that TopicOrder then refuses.
    DependsOn: TopicOrder
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-kafka
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.KafkaHandler::handleRequest
      LoggingConfig: {LogGroup: !Ref KafkaLogs}
      Timeout: 300
      MemorySize: !Ref MemorySize
      # SnapStart also turns on the optimising compiler, which Lambda otherwise leaves off.
      SnapStart: {ApplyOn: !Sub "${SnapStart}"}
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      VpcConfig: &vpc !If
        - InVpc
        - SubnetIds: !Split [",", !Ref SubnetIds]
          SecurityGroupIds: !Split [",", !Ref SecurityGroupIds]
        - !Ref AWS::NoValue
      Environment:
        Variables: &record-settings
          <<: &destination-settings
            TAILRACE_DESTINATION_URL: !Ref DestinationUrl
            TAILRACE_DESTINATION_SECRET: !Ref DestinationSecretArn
            TAILRACE_CA_BUNDLE: !Ref CaBundle
            TAILRACE_RULES: !Ref Rules
            TAILRACE_MASK_SECRET: *mask-secret
            TAILRACE_VAULT: !Sub s3://${Vault}/
          TAILRACE_SCHEMA_REGISTRY_URL: !Ref SchemaRegistryUrl
          TAILRACE_SCHEMA_REGISTRY_SECRET: !Ref SchemaRegistrySecretArn
      Policies:
        - !Ref DestinationAccess
        - !If
          - HasRegistrySecret
          - Statement: [&registry-login {Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref SchemaRegistrySecretArn}]
          - !Ref AWS::NoValue
        # A record names its schema by a bare version id, for which Glue takes no resource.
        - !If
          - ReadsGlueSchemas
          - Statement: [&glue-schemas {Effect: Allow, Action: "glue:GetSchemaVersion", Resource: "*"}]
          - !Ref AWS::NoValue
        # Lambda's pollers act under the function's role.
        - !If
          - PollersNeedRights
          - Statement: &poller-rights
              - !If
                - PollersInVpc
                - Effect: Allow
                  Action:
                    - ec2:CreateNetworkInterface
                    - ec2:DeleteNetworkInterface
                    - ec2:DescribeNetworkInterfaces
                    - ec2:DescribeSecurityGroups
                    - ec2:DescribeSubnets
                    - ec2:DescribeVpcs
                  Resource: "*"
                - !Ref AWS::NoValue
              - !If
                - IsMsk
                - {Effect: Allow, Action: ["kafka:DescribeCluster", "kafka:DescribeClusterV2"], Resource: !Ref KafkaCluster}
                - !Ref AWS::NoValue
              - !If [IsMsk, {Effect: Allow, Action: "kafka:GetBootstrapBrokers", Resource: "*"}, !Ref AWS::NoValue]
              - !If [MskLogsInBySecret, {Effect: Allow, Action: "kafka:ListScramSecrets", Resource: "*"}, !Ref AWS::NoValue]
              - !If
                - KafkaLogsInByIam
                - Effect: Allow
                  Action: ["kafka-cluster:Connect", "kafka-cluster:DescribeClusterDynamicConfiguration"]
                  Resource: !Ref KafkaCluster
                - !Ref AWS::NoValue
              - !If
                - KafkaLogsInByIam
                - Effect: Allow
                  Action: ["kafka-cluster:DescribeGroup", "kafka-cluster:AlterGroup"]
                  Resource: !Join [":group/", !Split [":cluster/", !Sub "${KafkaCluster}/${AWS::StackName}-*"]]
                - !Ref AWS::NoValue
              - !If
                - KafkaLogsInByIam
                - Effect: Allow
                  Action: ["kafka-cluster:DescribeTopic", "kafka-cluster:ReadData"]
                  Resource: !Join [":topic/", !Split [":cluster/", !Sub "${KafkaCluster}/*"]]
                - !Ref AWS::NoValue
              - !If
                - HasKafkaSecret
                - {Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref KafkaSecretArn}
                - !Ref AWS::NoValue
              # MSK takes a SCRAM secret only under a customer managed key. This opens that secret alone.
              - !If
                - MskLogsInBySecret
                - Effect: Allow
                  Action: kms:Decrypt
                  Resource: "*"
                  Condition:
                    StringEquals: {"kms:EncryptionContext:SecretARN": !Ref KafkaSecretArn}
                    StringLike: {"kms:ViaService": "secretsmanager.*"}
                - !Ref AWS::NoValue
              - !If
                - HasKafkaRootCa
                - {Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref KafkaRootCaSecretArn}
                - !Ref AWS::NoValue
          - !Ref AWS::NoValue

  # This function runs while the stack is deleted, so its group has no fixed name to leave behind.
  TopicOrderLogs:
    Type: AWS::Logs::LogGroup
    Condition: UseKafka
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: 30

  TopicOrderFunction:
    Type: AWS::Serverless::Function
    Condition: UseKafka
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-topic-order
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.TopicOrderHandler::handleRequest
      LoggingConfig: {LogGroup: !Ref TopicOrderLogs}
      Timeout: 60
      MemorySize: 512
      Policies:
        - Statement: [*no-new-log-group]

  # A trigger cannot change its topic or its consumer group, yet CloudFormation reports such a change
  # as done. This names the groups, and fails a deployment that would leave records unread.
  TopicOrder:
    Type: Custom::TopicOrder
    Condition: UseKafka
    Properties:
      ServiceToken: !GetAtt TopicOrderFunction.Arn
      ServiceTimeout: 300
      StackName: !Ref AWS::StackName
      Topics: !Ref KafkaTopics
      Cluster: !Ref KafkaCluster
      DestinationUrl: !Ref DestinationUrl
      DestinationSecret: !Ref DestinationSecretArn
      SameDestination: !Ref SameDestination

  # A trigger reads one topic. These are written out because the SAM CLI fails on Fn::ForEach unless
  # given a flag, and some of its commands even then. None has an on-failure destination: with one,
  # "retry forever" means ten times.
  KafkaTrigger1:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic1
    Properties:
      <<: &kafka-trigger
        FunctionName: !Ref KafkaFunction.Alias
        EventSourceArn: !If [IsMsk, !Ref KafkaCluster, !Ref AWS::NoValue]
        SelfManagedEventSource: !If
          - IsMsk
          - !Ref AWS::NoValue
          - Endpoints: {KafkaBootstrapServers: !Split [",", !Ref KafkaCluster]}
        SourceAccessConfigurations: !If
          - HasKafkaAccess
          - - !If [HasKafkaSecret, {Type: !Ref KafkaAuthentication, URI: !Ref KafkaSecretArn}, !Ref AWS::NoValue]
            - !If [HasKafkaRootCa, {Type: SERVER_ROOT_CA_CERTIFICATE, URI: !Ref KafkaRootCaSecretArn}, !Ref AWS::NoValue]
            - !If [HasKafkaSubnet1, {Type: VPC_SECURITY_GROUP, URI: !Sub "security_group:${KafkaSecurityGroupId}"}, !Ref AWS::NoValue]
            - !If [HasKafkaSubnet1, {Type: VPC_SUBNET, URI: !Join [":", [subnet, !Select [0, *kafka-subnets]]]}, !Ref AWS::NoValue]
            - !If [HasKafkaSubnet2, {Type: VPC_SUBNET, URI: !Join [":", [subnet, !Select [1, *kafka-subnets]]]}, !Ref AWS::NoValue]
            - !If [HasKafkaSubnet3, {Type: VPC_SUBNET, URI: !Join [":", [subnet, !Select [2, *kafka-subnets]]]}, !Ref AWS::NoValue]
          - !Ref AWS::NoValue
        StartingPosition: TRIM_HORIZON
        BatchSize: 10000
        ProvisionedPollerConfig: !If
          - PollersProvisioned
          # Triggers in one poller group share the capacity that is billed.
          - {PollerGroupName: !Ref AWS::StackName, MinimumPollers: !Ref KafkaProvisionedPollers, MaximumPollers: !Ref KafkaMaximumPollers}
          - !Ref AWS::NoValue
      Topics: [&topic1 !Select [0, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group1 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic1]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group1]

  KafkaTrigger2:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic2
    Properties:
      <<: *kafka-trigger
      Topics: [&topic2 !Select [1, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group2 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic2]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group2]

  KafkaTrigger3:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic3
    Properties:
      <<: *kafka-trigger
      Topics: [&topic3 !Select [2, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group3 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic3]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group3]

  KafkaTrigger4:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic4
    Properties:
      <<: *kafka-trigger
      Topics: [&topic4 !Select [3, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group4 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic4]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group4]

  KafkaTrigger5:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic5
    Properties:
      <<: *kafka-trigger
      Topics: [&topic5 !Select [4, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group5 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic5]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group5]

  KafkaTrigger6:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic6
    Properties:
      <<: *kafka-trigger
      Topics: [&topic6 !Select [5, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group6 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic6]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group6]

  KafkaTrigger7:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic7
    Properties:
      <<: *kafka-trigger
      Topics: [&topic7 !Select [6, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group7 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic7]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group7]

  KafkaTrigger8:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic8
    Properties:
      <<: *kafka-trigger
      Topics: [&topic8 !Select [7, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group8 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic8]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group8]

  KafkaTrigger9:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic9
    Properties:
      <<: *kafka-trigger
      Topics: [&topic9 !Select [8, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group9 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic9]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group9]

  KafkaTrigger10:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasTopic10
    Properties:
      <<: *kafka-trigger
      Topics: [&topic10 !Select [9, *topics]]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &group10 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic10]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *group10]

  # ---- Kafka records that are too large ----
  # Lambda drops a record over 6 MB and has no metric for it. It tells only an on-failure
  # destination, which would cap the retries of the triggers above. So each topic has a second
  # trigger that has a destination, on a function with nothing to fail at.

  SizeCheckLogs:
    Type: AWS::Logs::LogGroup
    Condition: ChecksSizes
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}-size-check
      RetentionInDays: 30

  SizeCheckFunction:
    Type: AWS::Serverless::Function
    Condition: ChecksSizes
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-size-check
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.SizeCheckHandler::handleRequest
      LoggingConfig: {LogGroup: !Ref SizeCheckLogs}
      Timeout: 60
      MemorySize: 256
      Policies:
        - !If [PollersNeedRights, {Statement: *poller-rights}, !Ref AWS::NoValue]
        - Statement:
            - {Effect: Allow, Action: "sqs:SendMessage", Resource: !GetAtt KafkaDiscards.Arn}
            - *decrypt
            - *no-new-log-group

  KafkaDiscards:
    Type: AWS::SQS::Queue
    Condition: ChecksSizes
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties: &fortnight-queue
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  SizeCheckTrigger1:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic1
    Properties:
      <<: &size-check-trigger
        <<: *kafka-trigger
        FunctionName: !Ref SizeCheckFunction
        Enabled: true
        MaximumBatchingWindowInSeconds: 60
        ProvisionedPollerConfig: !If
          - PollersProvisioned
          - {PollerGroupName: !Ref AWS::StackName, MinimumPollers: 1, MaximumPollers: 10}
          - !Ref AWS::NoValue
        DestinationConfig: {OnFailure: {Destination: !GetAtt KafkaDiscards.Arn}}
      Topics: [*topic1]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes1 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic1, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes1]

  SizeCheckTrigger2:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic2
    Properties:
      <<: *size-check-trigger
      Topics: [*topic2]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes2 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic2, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes2]

  SizeCheckTrigger3:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic3
    Properties:
      <<: *size-check-trigger
      Topics: [*topic3]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes3 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic3, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes3]

  SizeCheckTrigger4:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic4
    Properties:
      <<: *size-check-trigger
      Topics: [*topic4]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes4 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic4, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes4]

  SizeCheckTrigger5:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic5
    Properties:
      <<: *size-check-trigger
      Topics: [*topic5]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes5 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic5, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes5]

  SizeCheckTrigger6:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic6
    Properties:
      <<: *size-check-trigger
      Topics: [*topic6]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes6 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic6, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes6]

  SizeCheckTrigger7:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic7
    Properties:
      <<: *size-check-trigger
      Topics: [*topic7]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes7 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic7, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes7]

  SizeCheckTrigger8:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic8
    Properties:
      <<: *size-check-trigger
      Topics: [*topic8]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes8 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic8, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes8]

  SizeCheckTrigger9:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic9
    Properties:
      <<: *size-check-trigger
      Topics: [*topic9]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes9 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic9, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes9]

  SizeCheckTrigger10:
    Type: AWS::Lambda::EventSourceMapping
    Condition: ChecksTopic10
    Properties:
      <<: *size-check-trigger
      Topics: [*topic10]
      AmazonManagedKafkaEventSourceConfig: !If [IsMsk, &sizes10 {ConsumerGroupId: !Join ["-", [!GetAtt TopicOrder.GroupPrefix, *topic10, sizes]]}, !Ref AWS::NoValue]
      SelfManagedKafkaEventSourceConfig: !If [IsMsk, !Ref AWS::NoValue, *sizes10]

  # ---- S3 ----

  S3Logs:
    Type: AWS::Logs::LogGroup
    Condition: UseS3
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}-s3
      RetentionInDays: 30

  S3Function:
    Type: AWS::Serverless::Function
    Condition: UseS3
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-s3
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.S3Handler::handleRequest
      LoggingConfig: {LogGroup: !Ref S3Logs}
      Timeout: 300
      MemorySize: !Ref MemorySize
      SnapStart: {ApplyOn: !Sub "${SnapStart}"}
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      VpcConfig: *vpc
      # A long file continues through a message to the function's own queue. Lambda would
      # otherwise drop the seventeenth.
      RecursiveLoop: Allow
      Environment:
        Variables:
          <<: *record-settings
          TAILRACE_QUEUE_URL: !Ref FileQueue
          TAILRACE_DMS_ENDPOINT_ARN: !Ref DmsEndpointArn
      Policies:
        - !Ref DestinationAccess
        - Statement:
            - Effect: Allow
              Action: ["s3:GetObject", "s3:GetObjectVersion"]
              Resource: !Sub arn:${AWS::Partition}:s3:::${S3Bucket}/${S3Prefix}*
            # Without it, S3 reports a deleted object as forbidden.
            - Effect: Allow
              Action: s3:ListBucket
              Resource: &file-bucket-arn !Sub arn:${AWS::Partition}:s3:::${S3Bucket}
            - Effect: Allow
              Action:
                - sqs:ChangeMessageVisibility
                - sqs:DeleteMessage
                - sqs:GetQueueAttributes
                - sqs:GetQueueUrl
                - sqs:ReceiveMessage
                - sqs:SendMessage
              Resource: !GetAtt FileQueue.Arn
            - !If
              - HasDmsEndpoint
              - {Effect: Allow, Action: "dms:DescribeEndpoints", Resource: "*"}
              - !Ref AWS::NoValue
            - !If [HasRegistrySecret, *registry-login, !Ref AWS::NoValue]
            - !If [ReadsGlueSchemas, *glue-schemas, !Ref AWS::NoValue]

  FileTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Condition: UseS3
    Properties:
      FunctionName: !Ref S3Function.Alias
      EventSourceArn: !GetAtt FileQueue.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref S3Concurrency}

  FileQueue:
    Type: AWS::SQS::Queue
    Condition: UseS3
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      <<: *fortnight-queue
      QueueName: !Sub ${AWS::StackName}-files
      # Six times the function's timeout. The function shortens a failed file's first waits, and 60
      # tries outlast a day's outage of the destination.
      VisibilityTimeout: 1800
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 60}

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Condition: UseS3
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      <<: *fortnight-queue
      QueueName: !Sub ${AWS::StackName}-dead-letters

  FileQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Condition: UseS3
    Properties:
      Queues: [!Ref FileQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: s3.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt FileQueue.Arn
            Condition:
              ArnEquals: {"aws:SourceArn": *file-bucket-arn}
              StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}
          - !If
            - ExistingBucket
            - Effect: Allow
              Principal: {Service: events.amazonaws.com}
              Action: sqs:SendMessage
              Resource: !GetAtt FileQueue.Arn
              Condition:
                ArnEquals: {"aws:SourceArn": !GetAtt FileRule.Arn}
            - !Ref AWS::NoValue

  FileBucket:
    Type: AWS::S3::Bucket
    Condition: NewBucket
    # S3 tests its right to write to the queue as it creates the notification.
    DependsOn: FileQueuePolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      <<: *private-bucket
      BucketName: !Ref S3Bucket
      NotificationConfiguration:
        QueueConfigurations:
          - Event: s3:ObjectCreated:*
            Queue: !GetAtt FileQueue.Arn
            Filter: !If [HasS3Prefix, {S3Key: {Rules: [{Name: prefix, Value: !Sub "${S3Prefix}"}]}}, !Ref AWS::NoValue]

  # CloudFormation cannot add a notification to a bucket that it does not own.
  FileRule:
    Type: AWS::Events::Rule
    Condition: ExistingBucket
    Properties:
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!Ref S3Bucket]}
          object: !If [HasS3Prefix, {key: [{prefix: !Ref S3Prefix}]}, !Ref AWS::NoValue]
      Targets: [{Id: files, Arn: !GetAtt FileQueue.Arn}]

  # ---- Trigger watch ----
  # A trigger that cannot log in or connect, and a bucket that sends no events, emit no metric.

  TriggerWatchLogs:
    Type: AWS::Logs::LogGroup
    Condition: UseTriggers
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}-triggers
      RetentionInDays: 30

  TriggerWatchFunction:
    Type: AWS::Serverless::Function
    Condition: UseTriggers
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-triggers
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.TriggerWatchHandler::handleRequest
      LoggingConfig: {LogGroup: !Ref TriggerWatchLogs}
      Timeout: 120
      MemorySize: 512
      Environment:
        Variables:
          TAILRACE_WATCH_TRIGGERS: !Join
            - ","
            - - !If [UseS3, !Ref FileTrigger, ""]
              - !If [HasTopic1, !Ref KafkaTrigger1, ""]
              - !If [HasTopic2, !Ref KafkaTrigger2, ""]
              - !If [HasTopic3, !Ref KafkaTrigger3, ""]
              - !If [HasTopic4, !Ref KafkaTrigger4, ""]
              - !If [HasTopic5, !Ref KafkaTrigger5, ""]
              - !If [HasTopic6, !Ref KafkaTrigger6, ""]
              - !If [HasTopic7, !Ref KafkaTrigger7, ""]
              - !If [HasTopic8, !Ref KafkaTrigger8, ""]
              - !If [HasTopic9, !Ref KafkaTrigger9, ""]
              - !If [HasTopic10, !Ref KafkaTrigger10, ""]
              - !If [ChecksTopic1, !Ref SizeCheckTrigger1, ""]
              - !If [ChecksTopic2, !Ref SizeCheckTrigger2, ""]
              - !If [ChecksTopic3, !Ref SizeCheckTrigger3, ""]
              - !If [ChecksTopic4, !Ref SizeCheckTrigger4, ""]
              - !If [ChecksTopic5, !Ref SizeCheckTrigger5, ""]
              - !If [ChecksTopic6, !Ref SizeCheckTrigger6, ""]
              - !If [ChecksTopic7, !Ref SizeCheckTrigger7, ""]
              - !If [ChecksTopic8, !Ref SizeCheckTrigger8, ""]
              - !If [ChecksTopic9, !Ref SizeCheckTrigger9, ""]
              - !If [ChecksTopic10, !Ref SizeCheckTrigger10, ""]
          TAILRACE_WATCH_FILES: !If [UseS3, !Sub "s3://${S3Bucket}/${S3Prefix}", ""]
          TAILRACE_WATCH_QUEUE_ARN: !If [UseS3, !GetAtt FileQueue.Arn, ""]
      Policies:
        - Statement:
            - {Effect: Allow, Action: "lambda:GetEventSourceMapping", Resource: "*"}
            - !If [UseS3, {Effect: Allow, Action: "s3:GetBucketNotification", Resource: *file-bucket-arn}, !Ref AWS::NoValue]
            - *no-new-log-group
      Events:
        Timer:
          Type: Schedule
          Properties: {Schedule: rate(5 minutes)}

  # ---- Capture ----

  CaptureLogs:
    Type: AWS::Logs::LogGroup
    Condition: UseCapture
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}-capture
      RetentionInDays: 30

  CaptureFunction:
    Type: AWS::Serverless::Function
    Condition: UseCapture
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-capture
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.CaptureHandler::handleRequest
      LoggingConfig: {LogGroup: !Ref CaptureLogs}
      Timeout: 300
      MemorySize: !Ref MemorySize
      SnapStart: {ApplyOn: !Sub "${SnapStart}"}
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      VpcConfig: *vpc
      Environment:
        Variables:
          <<: *destination-settings
          TAILRACE_SOURCE_URL: !Ref CaptureUrl
          TAILRACE_SOURCE_SECRET: !Ref CaptureSecretArn
          TAILRACE_SOURCE_NAME: !Ref CaptureSourceName
          TAILRACE_CAPTURE_POLL: !Ref CapturePolledTables
      Policies:
        - !Ref DestinationAccess
        - Statement: [{Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref CaptureSecretArn}]
      # The next run carries on from the same place, so a failed one is not repeated.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Events:
        Timer:
          Type: Schedule
          Properties: {Schedule: !Sub "${CaptureSchedule}"}

  # ---- Verify and repair ----

  VerifyLogs:
    Type: AWS::Logs::LogGroup
    Condition: UseVerify
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}-verify
      RetentionInDays: 30

  VerifyFunction:
    Type: AWS::Serverless::Function
    Condition: UseVerify
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-verify
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.VerifyHandler::handleRequest
      LoggingConfig: {LogGroup: !Ref VerifyLogs}
      # Shorter than the default schedule, so that a run never finds the last one still going.
      Timeout: 600
      MemorySize: 512
      # Two at once would double the load on the source.
      ReservedConcurrentExecutions: 1
      VpcConfig: *vpc
      Environment:
        Variables:
          <<: *destination-settings
          TAILRACE_SOURCE_URL: !Ref SourceUrl
          TAILRACE_SOURCE_SECRET: !Ref SourceSecretArn
          TAILRACE_SOURCE_NAME: !Ref SourceName
          TAILRACE_VERIFY_ROWS_PER_SECOND: !Ref VerifyRowsPerSecond
      Policies:
        - !Ref DestinationAccess
        - Statement: [{Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref SourceSecretArn}]
      # The next run carries on from the same place, so a failed or throttled one is not repeated.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Events:
        Timer:
          Type: Schedule
          Properties: {Schedule: !Sub "${VerifySchedule}"}

  # ---- Spectrum cost ----

  SpectrumLogs:
    Type: AWS::Logs::LogGroup
    Condition: UseSpectrum
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}-spectrum
      RetentionInDays: 30

  SpectrumFunction:
    Type: AWS::Serverless::Function
    Condition: UseSpectrum
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-spectrum
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.SpectrumCostHandler::handleRequest
      LoggingConfig: {LogGroup: !Ref SpectrumLogs}
      Timeout: 900
      MemorySize: 1024
      Environment:
        Variables:
          TAILRACE_REDSHIFT_CLUSTER: !Ref RedshiftCluster
          TAILRACE_REDSHIFT_WORKGROUP: !Ref RedshiftWorkgroup
          TAILRACE_REDSHIFT_DATABASE: !Ref RedshiftDatabase
          TAILRACE_REDSHIFT_SECRET: !Ref RedshiftSecretArn
          TAILRACE_REDSHIFT_USER: !Ref RedshiftUser
          TAILRACE_SPECTRUM_PRICE: !Ref SpectrumPriceUsdPerTb
          TAILRACE_SPECTRUM_BUDGET: !Ref SpectrumMonthlyBudgetUsd
          TAILRACE_SPECTRUM_STORE: !Sub s3://${SpectrumStore}/spectrum
      Policies:
        - Statement:
            # A workgroup's ARN holds its id, which cannot be told from its name.
            - Effect: Allow
              Action: redshift-data:ExecuteStatement
              Resource: !If
                - HasRedshiftCluster
                - &cluster !Sub arn:${AWS::Partition}:redshift:${AWS::Region}:${AWS::AccountId}:cluster:${RedshiftCluster}
                - &workgroups !Sub arn:${AWS::Partition}:redshift-serverless:${AWS::Region}:${AWS::AccountId}:workgroup/*
            # These take no resource. The Data API shows a role only its own statements.
            - Effect: Allow
              Action: ["redshift-data:DescribeStatement", "redshift-data:GetStatementResult", "redshift-data:CancelStatement"]
              Resource: "*"
            - !If
              - HasRedshiftCluster
              - {Effect: Allow, Action: "redshift:DescribeClusters", Resource: *cluster}
              - !Ref AWS::NoValue
            - !If
              - HasRedshiftSecret
              - {Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref RedshiftSecretArn}
              - !If
                - HasRedshiftUser
                - Effect: Allow
                  Action: redshift:GetClusterCredentials
                  Resource:
                    - !Sub arn:${AWS::Partition}:redshift:${AWS::Region}:${AWS::AccountId}:dbuser:${RedshiftCluster}/${RedshiftUser}
                    - &database !Sub arn:${AWS::Partition}:redshift:${AWS::Region}:${AWS::AccountId}:dbname:${RedshiftCluster}/${RedshiftDatabase}
                - !If
                  - HasRedshiftCluster
                  - {Effect: Allow, Action: "redshift:GetClusterCredentialsWithIAM", Resource: *database}
                  - {Effect: Allow, Action: "redshift-serverless:GetCredentials", Resource: *workgroups}
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject"]
              Resource: !Sub ${SpectrumStore.Arn}/spectrum/*
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt SpectrumStore.Arn
            - *decrypt
            - *no-new-log-group
      Events:
        Daily:
          Type: Schedule
          Properties: {Schedule: !Sub "${SpectrumSchedule}"}

  SpectrumStore:
    Type: AWS::S3::Bucket
    Condition: UseSpectrum
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties: *private-bucket

  SpectrumCatalog:
    Type: AWS::Glue::Database
    Condition: UseSpectrum
    Properties:
      CatalogId: !Sub ${AWS::AccountId}
      DatabaseInput:
        Description: !Sub The Spectrum costs that ${AWS::StackName} records.

  SpectrumScans:
    Type: AWS::Glue::Table
    Condition: UseSpectrum
    Properties:
      CatalogId: !Sub ${AWS::AccountId}
      DatabaseName: !Ref SpectrumCatalog
      TableInput:
        Name: spectrum_scans
        TableType: EXTERNAL_TABLE
        StorageDescriptor:
          Location: !Sub s3://${SpectrumStore}/spectrum/days/
          InputFormat: org.apache.hadoop.mapred.TextInputFormat
          OutputFormat: org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat
          SerdeInfo: {SerializationLibrary: org.openx.data.jsonserde.JsonSerDe}
          Columns:
            - {Name: day, Type: date}
            - {Name: query_id, Type: bigint}
            - {Name: started_at, Type: timestamp}
            - {Name: user_name, Type: string}
            - {Name: table_name, Type: string}
            - {Name: file_format, Type: string}
            - {Name: partitioning, Type: string}
            - {Name: aborted, Type: boolean}
            - {Name: scanned_bytes, Type: bigint}
            - {Name: billed_bytes, Type: bigint}
            - {Name: cost_usd, Type: double}
            - {Name: system_view, Type: string}

  # ---- DMS watch ----

  DmsWatchLogs:
    Type: AWS::Logs::LogGroup
    Condition: UseDmsWatch
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}-dms-watch
      RetentionInDays: 30

  DmsWatchFunction:
    Type: AWS::Serverless::Function
    Condition: UseDmsWatch
    Metadata: {SkipBuild: true}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-dms-watch
      CodeUri: functions/lambda/target/tailrace-lambda.jar
      Handler: io.tailrace.lambda.DmsWatchHandler::handleRequest
      LoggingConfig: {LogGroup: !Ref DmsWatchLogs}
      Timeout: 240
      MemorySize: 1024
      Environment:
        Variables:
          TAILRACE_DMS_TASKS: !Ref DmsTasks
      Policies:
        - Statement:
            # Most of these are listings, which take no resource.
            - Effect: Allow
              Action:
                - dms:DescribeEndpoints
                - dms:DescribeReplicationConfigs
                - dms:DescribeReplications
                - dms:DescribeReplicationTableStatistics
                - dms:DescribeReplicationTasks
                - dms:DescribeTableStatistics
                - cloudwatch:GetMetricStatistics
                - cloudwatch:ListMetrics
              Resource: "*"
            - *no-new-log-group
      Events:
        Timer:
          Type: Schedule
          Properties: {Schedule: rate(5 minutes)}

  # ---- Alarms. docs/alarms.md says what to do about each. ----

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Sub "${AlarmEmail}"}

  KafkaErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseKafka
    Properties:
      <<: &above-zero
        AlarmActions: [!Ref AlarmTopic]
        ComparisonOperator: GreaterThanThreshold
        Threshold: 0
        Statistic: Maximum
        Period: 300
        EvaluationPeriods: 1
        TreatMissingData: notBreaching
      AlarmDescription: The Kafka function has been failing for ten minutes.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref KafkaFunction}]
      EvaluationPeriods: 2

  KafkaLagAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseKafka
    Properties:
      <<: *above-zero
      AlarmDescription: The Kafka function applies changes long after the source made them.
      Namespace: Tailrace
      MetricName: LagSeconds
      Dimensions: [{Name: Function, Value: !Ref KafkaFunction}]
      Threshold: !Ref LagAlarmSeconds
      EvaluationPeriods: 3

  KafkaSetAsideAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseKafka
    Properties:
      <<: *above-zero
      AlarmDescription: The Kafka function set records aside. Run `tailrace rejected`.
      Namespace: Tailrace
      MetricName: SetAside
      Dimensions: [{Name: Function, Value: !Ref KafkaFunction}]

  KafkaNeedsRepairAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseKafka
    Properties:
      <<: *above-zero
      AlarmDescription: The Kafka function wrote to a table that may differ from its source. Run `tailrace status`.
      Namespace: Tailrace
      MetricName: NeedsRepair
      Dimensions: [{Name: Function, Value: !Ref KafkaFunction}]
      Period: 3600

  KafkaBacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseKafka
    Properties:
      <<: *above-zero
      AlarmDescription: Records have been waiting in Kafka for half an hour.
      Namespace: AWS/Lambda
      MetricName: OffsetLag
      Dimensions: [{Name: FunctionName, Value: !Ref KafkaFunction}]
      Threshold: 100000
      EvaluationPeriods: 6

  KafkaDiscardsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: ChecksSizes
    Properties:
      <<: *above-zero
      AlarmDescription: Lambda dropped a Kafka record over 6 MB, so the copy lacks a change.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt KafkaDiscards.QueueName}]

  KafkaDiscardsUnsentAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: ChecksSizes
    Properties:
      <<: *above-zero
      AlarmDescription: Lambda dropped a Kafka record over 6 MB, and could not queue its offset.
      Namespace: AWS/Lambda
      MetricName: DestinationDeliveryFailures
      Dimensions: [{Name: FunctionName, Value: !Ref SizeCheckFunction}]

  SizeCheckIdleAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: ChecksSizes
    Properties:
      AlarmActions: [!Ref AlarmTopic]
      AlarmDescription: For an hour, Kafka records have been applied but none has been checked for size.
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 4
      TreatMissingData: notBreaching
      Metrics:
        - {Id: idle, Expression: "IF(FILL(checks, 0) == 0, batches, 0)"}
        - Id: batches
          ReturnData: false
          MetricStat:
            Metric: {Namespace: Tailrace, MetricName: Inserts, Dimensions: [{Name: Function, Value: !Ref KafkaFunction}]}
            Period: 900
            Stat: SampleCount
        - Id: checks
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Invocations, Dimensions: [{Name: FunctionName, Value: !Ref SizeCheckFunction}]}
            Period: 900
            Stat: Sum

  S3ErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseS3
    Properties:
      <<: *above-zero
      AlarmDescription: An invocation of the S3 function failed.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref S3Function}]

  S3LagAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseS3
    Properties:
      <<: *above-zero
      AlarmDescription: The S3 function applies changes long after the source made them.
      Namespace: Tailrace
      MetricName: LagSeconds
      Dimensions: [{Name: Function, Value: !Ref S3Function}]
      Threshold: !Ref LagAlarmSeconds
      EvaluationPeriods: 3

  S3SetAsideAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseS3
    Properties:
      <<: *above-zero
      AlarmDescription: The S3 function set records aside. Run `tailrace rejected`.
      Namespace: Tailrace
      MetricName: SetAside
      Dimensions: [{Name: Function, Value: !Ref S3Function}]

  S3NeedsRepairAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseS3
    Properties:
      <<: *above-zero
      AlarmDescription: The S3 function wrote to a table that may differ from its source. Run `tailrace status`.
      Namespace: Tailrace
      MetricName: NeedsRepair
      Dimensions: [{Name: Function, Value: !Ref S3Function}]
      Period: 3600

  FileBacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseS3
    Properties:
      <<: *above-zero
      AlarmDescription: A file has been waiting too long, or keeps failing.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt FileQueue.QueueName}]
      Threshold: !Ref LagAlarmSeconds

  DeadLetterAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseS3
    Properties:
      <<: *above-zero
      AlarmDescription: Files were given up on. Fix the cause, then run `tailrace replay`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]

  StalledTriggersAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseTriggers
    Properties:
      <<: *above-zero
      AlarmDescription: For 15 minutes a trigger has been off or failing, or the trigger watch has not reported. Read its log.
      Namespace: Tailrace
      MetricName: StalledTriggers
      Dimensions: [{Name: Function, Value: !Ref TriggerWatchFunction}]
      EvaluationPeriods: 3
      TreatMissingData: breaching

  SilentBucketAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseS3
    Properties:
      <<: *above-zero
      AlarmDescription: The bucket does not announce new files. Turn its events on, then run `tailrace backfill`.
      Namespace: Tailrace
      MetricName: SilentBuckets
      Dimensions: [{Name: Function, Value: !Ref TriggerWatchFunction}]
      TreatMissingData: ignore

  CaptureErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseCapture
    Properties:
      <<: *above-zero
      AlarmDescription: An invocation of the capture function failed.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref CaptureFunction}]

  CaptureLagAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseCapture
    Properties:
      <<: *above-zero
      AlarmDescription: The capture function applies changes long after the source made them.
      Namespace: Tailrace
      MetricName: LagSeconds
      Dimensions: [{Name: Function, Value: !Ref CaptureFunction}]
      Threshold: !Ref LagAlarmSeconds
      EvaluationPeriods: 3

  CaptureSetAsideAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseCapture
    Properties:
      <<: *above-zero
      AlarmDescription: The capture function set records aside. Run `tailrace rejected`.
      Namespace: Tailrace
      MetricName: SetAside
      Dimensions: [{Name: Function, Value: !Ref CaptureFunction}]

  CaptureNeedsRepairAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseCapture
    Properties:
      <<: *above-zero
      AlarmDescription: The capture function wrote to a table that may differ from its source. Run `tailrace status`.
      Namespace: Tailrace
      MetricName: NeedsRepair
      Dimensions: [{Name: Function, Value: !Ref CaptureFunction}]
      Period: 3600

  VerifyErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseVerify
    Properties:
      <<: *above-zero
      AlarmDescription: The verify function failed, so nothing is being repaired.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref VerifyFunction}]
      TreatMissingData: ignore

  RepairFailuresAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseVerify
    Properties:
      <<: *above-zero
      AlarmDescription: The verify function could not repair a table, or refused to. Read its log.
      Namespace: Tailrace
      MetricName: RepairFailures
      Dimensions: [{Name: Function, Value: !Ref VerifyFunction}]
      Period: 3600
      TreatMissingData: ignore

  VerifyNeedsRepairAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseVerify
    Properties:
      <<: *above-zero
      AlarmDescription: For three hours, every run of the verify function has left a table that needs repair. Run `tailrace status`.
      Namespace: Tailrace
      MetricName: NeedsRepair
      Dimensions: [{Name: Function, Value: !Ref VerifyFunction}]
      Statistic: Minimum
      Period: 3600
      EvaluationPeriods: 3
      TreatMissingData: ignore

  OldProofAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseVerify
    Properties:
      <<: *above-zero
      AlarmDescription: A table has not been proved equal to its source for a long time.
      Namespace: Tailrace
      MetricName: OldestProofSeconds
      Dimensions: [{Name: Function, Value: !Ref VerifyFunction}]
      Threshold: !Ref ProofAlarmSeconds
      Period: 3600
      TreatMissingData: ignore

  SpectrumErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseSpectrum
    Properties:
      <<: *above-zero
      AlarmDescription: The Spectrum cost report failed.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref SpectrumFunction}]

  SpectrumBudgetAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseSpectrum
    Properties:
      <<: *above-zero
      AlarmDescription: This month's Spectrum scans are on course to pass the budget.
      Namespace: Tailrace
      MetricName: SpectrumProjectedCostUsd
      Dimensions: [{Name: Function, Value: !Ref SpectrumFunction}]
      Threshold: !Ref SpectrumMonthlyBudgetUsd
      Period: 86400
      TreatMissingData: ignore

  SpectrumVisibilityAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseSpectrum
    Properties:
      <<: *above-zero
      AlarmDescription: The Redshift login sees only its own queries, so the cost is understated.
      Namespace: Tailrace
      MetricName: SpectrumOwnQueriesOnly
      Dimensions: [{Name: Function, Value: !Ref SpectrumFunction}]
      Period: 86400
      TreatMissingData: ignore

  DmsWatchErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseDmsWatch
    Properties:
      <<: *above-zero
      AlarmDescription: The DMS watch has been failing for ten minutes, so the DMS alarms are blind.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref DmsWatchFunction}]
      EvaluationPeriods: 2

  DmsFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseDmsWatch
    Properties:
      <<: *above-zero
      AlarmDescription: A DMS task has failed or is gone. Run `tailrace dms status`.
      Namespace: Tailrace
      MetricName: DmsFailedTasks
      Dimensions: [{Name: Function, Value: !Ref DmsWatchFunction}]
      TreatMissingData: ignore

  DmsTablesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseDmsWatch
    Properties:
      <<: *above-zero
      AlarmDescription: DMS has suspended a table or lost rows. Run `tailrace dms status`.
      Namespace: Tailrace
      MetricName: DmsTablesInError
      Dimensions: [{Name: Function, Value: !Ref DmsWatchFunction}]
      TreatMissingData: ignore

  DmsStoppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseDmsWatch
    Properties:
      <<: *above-zero
      AlarmDescription: A DMS task that streams changes has been stopped for an hour.
      Namespace: Tailrace
      MetricName: DmsStoppedTasks
      Dimensions: [{Name: Function, Value: !Ref DmsWatchFunction}]
      EvaluationPeriods: 12
      TreatMissingData: ignore

  DmsLagAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UseDmsWatch
    Properties:
      <<: *above-zero
      AlarmDescription: A DMS task is far behind its source.
      Namespace: Tailrace
      MetricName: DmsLagSeconds
      Dimensions: [{Name: Function, Value: !Ref DmsWatchFunction}]
      Threshold: !Ref LagAlarmSeconds
      EvaluationPeriods: 3

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Join
        - ""
        - - !Sub |
            {"widgets": [{"type": "text", "width": 24, "height": 1, "properties": {"markdown": "# ${AWS::StackName}"}}
          - !If
            - UseKafka
            - !Sub |
              , {"type": "metric", "width": 8, "properties": {"title": "Kafka: changes", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
                ["Tailrace", "Snapshots", "Function", "${KafkaFunction}"],
                ["Tailrace", "Inserts", "Function", "${KafkaFunction}"],
                ["Tailrace", "Updates", "Function", "${KafkaFunction}"],
                ["Tailrace", "Deletes", "Function", "${KafkaFunction}"],
                ["Tailrace", "Truncates", "Function", "${KafkaFunction}"],
                ["Tailrace", "Stale", "Function", "${KafkaFunction}"],
                ["Tailrace", "LeftOut", "Function", "${KafkaFunction}"],
                ["Tailrace", "Housekeeping", "Function", "${KafkaFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Kafka: trouble", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
                ["Tailrace", "SetAside", "Function", "${KafkaFunction}"],
                ["Tailrace", "MissingValues", "Function", "${KafkaFunction}"],
                ["Tailrace", "SchemaChanges", "Function", "${KafkaFunction}"],
                ["AWS/Lambda", "Errors", "FunctionName", "${KafkaFunction}"],
                ["AWS/Lambda", "Throttles", "FunctionName", "${KafkaFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Kafka: tables that need repair", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["Tailrace", "NeedsRepair", "Function", "${KafkaFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Kafka: seconds behind", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["Tailrace", "LagSeconds", "Function", "${KafkaFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Kafka: records waiting", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["AWS/Lambda", "OffsetLag", "FunctionName", "${KafkaFunction}"]]}}
            - ""
          - !If
            - UseS3
            - !Sub |
              , {"type": "metric", "width": 8, "properties": {"title": "S3: changes", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
                ["Tailrace", "Snapshots", "Function", "${S3Function}"],
                ["Tailrace", "Inserts", "Function", "${S3Function}"],
                ["Tailrace", "Updates", "Function", "${S3Function}"],
                ["Tailrace", "Deletes", "Function", "${S3Function}"],
                ["Tailrace", "Truncates", "Function", "${S3Function}"],
                ["Tailrace", "Stale", "Function", "${S3Function}"],
                ["Tailrace", "LeftOut", "Function", "${S3Function}"],
                ["Tailrace", "Housekeeping", "Function", "${S3Function}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "S3: trouble", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
                ["Tailrace", "SetAside", "Function", "${S3Function}"],
                ["Tailrace", "MissingValues", "Function", "${S3Function}"],
                ["Tailrace", "SchemaChanges", "Function", "${S3Function}"],
                ["AWS/Lambda", "Errors", "FunctionName", "${S3Function}"],
                ["AWS/Lambda", "Throttles", "FunctionName", "${S3Function}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "S3: tables that need repair", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["Tailrace", "NeedsRepair", "Function", "${S3Function}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "S3: seconds behind", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["Tailrace", "LagSeconds", "Function", "${S3Function}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "S3: files waiting", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${FileQueue.QueueName}"],
                ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${DeadLetterQueue.QueueName}"]]}}
            - ""
          - !If
            - UseCapture
            - !Sub |
              , {"type": "metric", "width": 8, "properties": {"title": "Capture: changes", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
                ["Tailrace", "Snapshots", "Function", "${CaptureFunction}"],
                ["Tailrace", "Inserts", "Function", "${CaptureFunction}"],
                ["Tailrace", "Updates", "Function", "${CaptureFunction}"],
                ["Tailrace", "Deletes", "Function", "${CaptureFunction}"],
                ["Tailrace", "Truncates", "Function", "${CaptureFunction}"],
                ["Tailrace", "Stale", "Function", "${CaptureFunction}"],
                ["Tailrace", "LeftOut", "Function", "${CaptureFunction}"],
                ["Tailrace", "Housekeeping", "Function", "${CaptureFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Capture: trouble", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
                ["Tailrace", "SetAside", "Function", "${CaptureFunction}"],
                ["Tailrace", "MissingValues", "Function", "${CaptureFunction}"],
                ["Tailrace", "SchemaChanges", "Function", "${CaptureFunction}"],
                ["AWS/Lambda", "Errors", "FunctionName", "${CaptureFunction}"],
                ["AWS/Lambda", "Throttles", "FunctionName", "${CaptureFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Capture: tables that need repair", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["Tailrace", "NeedsRepair", "Function", "${CaptureFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Capture: seconds behind", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
                ["Tailrace", "LagSeconds", "Function", "${CaptureFunction}"]]}}
            - ""
          - !If
            - UseVerify
            - !Sub |
              , {"type": "metric", "width": 8, "properties": {"title": "Verify: tables", "region": "${AWS::Region}", "stat": "Sum", "period": 900, "metrics": [
                ["Tailrace", "TablesVerified", "Function", "${VerifyFunction}"],
                ["Tailrace", "TablesRepaired", "Function", "${VerifyFunction}"],
                ["Tailrace", "RepairFailures", "Function", "${VerifyFunction}"],
                ["AWS/Lambda", "Errors", "FunctionName", "${VerifyFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Verify: rows repaired", "region": "${AWS::Region}", "stat": "Sum", "period": 900, "metrics": [
                ["Tailrace", "RowsRepaired", "Function", "${VerifyFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Verify: tables that need repair", "region": "${AWS::Region}", "stat": "Maximum", "period": 900, "metrics": [
                ["Tailrace", "NeedsRepair", "Function", "${VerifyFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Verify: age of the oldest proof, seconds", "region": "${AWS::Region}", "stat": "Maximum", "period": 900, "metrics": [
                ["Tailrace", "OldestProofSeconds", "Function", "${VerifyFunction}"]]}}
            - ""
          - !If
            - UseTriggers
            - !Sub |
              , {"type": "metric", "width": 8, "properties": {"title": "Triggers: not delivering", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
                ["Tailrace", "StalledTriggers", "Function", "${TriggerWatchFunction}"],
                ["Tailrace", "SilentBuckets", "Function", "${TriggerWatchFunction}"]]}}
            - ""
          - !If
            - UseSpectrum
            - !Sub |
              , {"type": "metric", "width": 8, "properties": {"title": "Spectrum: USD", "region": "${AWS::Region}", "stat": "Maximum", "period": 86400, "metrics": [
                ["Tailrace", "SpectrumDailyCostUsd", "Function", "${SpectrumFunction}"],
                ["Tailrace", "SpectrumMonthCostUsd", "Function", "${SpectrumFunction}"],
                ["Tailrace", "SpectrumProjectedCostUsd", "Function", "${SpectrumFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "Spectrum: bytes scanned", "region": "${AWS::Region}", "stat": "Maximum", "period": 86400, "metrics": [
                ["Tailrace", "SpectrumScannedBytes", "Function", "${SpectrumFunction}"]]}}
            - ""
          - !If
            - UseDmsWatch
            - !Sub |
              , {"type": "metric", "width": 8, "properties": {"title": "DMS: health", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
                ["Tailrace", "DmsFailedTasks", "Function", "${DmsWatchFunction}"],
                ["Tailrace", "DmsStoppedTasks", "Function", "${DmsWatchFunction}"],
                ["Tailrace", "DmsTablesInError", "Function", "${DmsWatchFunction}"],
                ["Tailrace", "DmsRiskySettings", "Function", "${DmsWatchFunction}"]]}}
              , {"type": "metric", "width": 8, "properties": {"title": "DMS: seconds behind", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
                ["Tailrace", "DmsLagSeconds", "Function", "${DmsWatchFunction}"]]}}
            - ""
          - "]}"

Outputs:
  AlarmTopicArn:
    Value: !Ref AlarmTopic
  DashboardName:
    Value: !Ref Dashboard
  VaultUri:
    Condition: UseDestination
    Description: TAILRACE_VAULT, for `tailrace rejected` and `tailrace replay`.
    Value: !Sub s3://${Vault}/
  MaskSecretId:
    Condition: UseDestination
    Description: TAILRACE_MASK_SECRET, for every command that applies the rules. Also the MaskSecretArn of a stack that follows this one.
    Value: *mask-secret
  QueueUrl:
    Condition: UseS3
    Description: TAILRACE_QUEUE_URL, for `tailrace backfill` and `tailrace replay`.
    Value: !Ref FileQueue
  QueueArn:
    Condition: UseS3
    Description: For a notification on an existing bucket.
    Value: !GetAtt FileQueue.Arn
  DeadLetterQueueUrl:
    Condition: UseS3
    Description: TAILRACE_DEAD_LETTER_QUEUE_URL, for `tailrace replay`.
    Value: !Ref DeadLetterQueue
  ConsumerGroupPrefix:
    Condition: UseKafka
    Description: Each topic's consumer group is this, a hyphen and the topic.
    Value: !GetAtt TopicOrder.GroupPrefix
  DiscardQueueUrl:
    Condition: ChecksSizes
    Description: Names the offsets of the Kafka records that Lambda dropped for their size.
    Value: !Ref KafkaDiscards
  SpectrumReports:
    Condition: UseSpectrum
    Value: !Sub s3://${SpectrumStore}/spectrum/reports/
  SpectrumTable:
    Condition: UseSpectrum
    Description: The Glue table of daily scans, for Athena or Spectrum.
    Value: !Sub ${SpectrumCatalog}.${SpectrumScans}
