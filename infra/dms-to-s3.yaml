AWSTemplateFormatVersion: "2010-09-09"
Description: A DMS task from MySQL or PostgreSQL to S3, whose files are exact and describe themselves.

Parameters:
  InstanceArn:
    Type: String
    Description: The replication instance, such as the output of dms-instance.yaml.
  Engine:
    Type: String
    AllowedValues: [mysql, aurora, postgres, aurora-postgresql]
  SourceSecretArn:
    Type: String
    AllowedPattern: arn:[^:]+:secretsmanager:.+
    Description: A secret with username, password, host and port.
  SecretsManagerHost:
    Type: String
    Default: ""
    AllowedPattern: '[A-Za-z0-9.-]*'
    Description: For private subnets, the DNS name of the VPC endpoint for Secrets Manager, such as the output of network.yaml.
  KmsKeyArn:
    Type: String
    Default: ""
    Description: The customer managed key of that secret, if it has one.
  Database:
    Type: String
    AllowedPattern: '[^"\\]+'
  Schema:
    Type: String
    Default: public
    AllowedPattern: '[^"\\]+'
    Description: PostgreSQL only. % is a wildcard.
  Tables:
    Type: String
    Default: "%"
    AllowedPattern: '[^"\\]+'
    Description: "% is a wildcard."
  SslMode:
    Type: String
    Default: verify-full
    AllowedValues: [verify-full, verify-ca, require, none]
    Description: TLS to the source. MySQL has no "require".
  CertificateArn:
    Type: String
    Default: ""
    Description: The CA of the source, from `aws dms import-certificate`. The verify modes need it.
  Bucket:
    Type: String
    Description: An existing bucket in this Region, without versioning.
  Folder:
    Type: String
    Default: dms
    AllowedPattern: '[^/](.*[^/])?'
  LobMaxKilobytes:
    Type: Number
    Default: 1024
    MinValue: 1
    MaxValue: 102400
    Description: Must exceed the largest text, JSON or binary value. S3 targets have no unlimited mode.

Rules:
  VerifyingNeedsACertificate:
    RuleCondition: !Contains [[verify-full, verify-ca], !Ref SslMode]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: Set CertificateArn to the CA of the source.

Conditions:
  IsPostgres: !Or [!Equals [!Ref Engine, postgres], !Equals [!Ref Engine, aurora-postgresql]]
  HasCertificate: !Not [!Equals [!Ref CertificateArn, ""]]
  HasSecretsManagerHost: !Not [!Equals [!Ref SecretsManagerHost, ""]]
  HasKmsKey: !Not [!Equals [!Ref KmsKeyArn, ""]]

Resources:
  SecretRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: !Sub "dms.${AWS::Region}.amazonaws.com"}
      Policies:
        - PolicyName: ReadSecret
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref SourceSecretArn}
              - !If
                - HasKmsKey
                - {Effect: Allow, Action: ["kms:Decrypt", "kms:DescribeKey"], Resource: !Ref KmsKeyArn}
                - !Ref AWS::NoValue

  BucketRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: dms.amazonaws.com}
      Policies:
        - PolicyName: WriteFiles
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["s3:PutObject", "s3:PutObjectTagging", "s3:DeleteObject"]
                Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}/${Folder}/*
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}

  Source:
    Type: AWS::DMS::Endpoint
    Properties:
      EndpointType: source
      EngineName: !Ref Engine
      DatabaseName: !If [IsPostgres, !Ref Database, !Ref AWS::NoValue]
      SslMode: !Ref SslMode
      CertificateArn: !If [HasCertificate, !Ref CertificateArn, !Ref AWS::NoValue]
      ExtraConnectionAttributes: !If [HasSecretsManagerHost, !Sub "secretsManagerEndpointOverride=${SecretsManagerHost}", !Ref AWS::NoValue]
      MySqlSettings: !If
        - IsPostgres
        - !Ref AWS::NoValue
        - SecretsManagerSecretId: !Ref SourceSecretArn
          SecretsManagerAccessRoleArn: !GetAtt SecretRole.Arn
      PostgreSqlSettings: !If
        - IsPostgres
        - SecretsManagerSecretId: !Ref SourceSecretArn
          SecretsManagerAccessRoleArn: !GetAtt SecretRole.Arn
          FailTasksOnLobTruncation: true
          # An idle slot would otherwise hold WAL until the source's disk is full.
          HeartbeatEnable: true
        - !Ref AWS::NoValue

  Target:
    Type: AWS::DMS::Endpoint
    Properties:
      EndpointType: target
      EngineName: s3
      S3Settings:
        ServiceAccessRoleArn: !GetAtt BucketRole.Arn
        BucketName: !Ref Bucket
        BucketFolder: !Ref Folder
        DataFormat: csv
        CompressionType: gzip
        AddColumnName: true
        IncludeOpForFullLoad: true
        TimestampColumnName: _dms_time
        # Otherwise a loaded row bears its transfer time, which can be later than a change to it.
        UseTaskStartTimeForFullLoadTimestamp: true
        CsvNullValue: '\N'
        Rfc4180: true

  Task:
    Type: AWS::DMS::ReplicationTask
    Properties:
      ReplicationTaskIdentifier: !Ref AWS::StackName
      ReplicationInstanceArn: !Ref InstanceArn
      SourceEndpointArn: !Ref Source
      TargetEndpointArn: !Ref Target
      MigrationType: full-load-and-cdc
      # The change sequence orders changes that share a commit time. The before image carries the
      # old key of a key change.
      TableMappings: !Sub
        - |
          {"rules": [
            {"rule-type": "selection", "rule-id": "1", "rule-name": "tables", "rule-action": "include",
             "object-locator": {"schema-name": "${Owner}", "table-name": "${Tables}"}},
            {"rule-type": "transformation", "rule-id": "2", "rule-name": "sequence", "rule-target": "column",
             "object-locator": {"schema-name": "%", "table-name": "%"},
             "rule-action": "add-column", "value": "_dms_change_seq", "expression": "$AR_H_CHANGE_SEQ",
             "data-type": {"type": "string", "length": 50}},
            {"rule-type": "transformation", "rule-id": "3", "rule-name": "oldkey", "rule-target": "column",
             "object-locator": {"schema-name": "%", "table-name": "%"},
             "rule-action": "add-before-image-columns",
             "before-image-def": {"column-prefix": "BI_", "column-suffix": "", "column-filter": "pk-only"}}
          ]}
        - Owner: !If [IsPostgres, !Ref Schema, !Ref Database]
      # A truncate writes no rows, so the task stops on one rather than leave the copy wrong. Nor
      # may it delete files that have not been applied yet.
      ReplicationTaskSettings: !Sub |
        {"TargetMetadata": {"SupportLobs": true, "FullLobMode": false, "LimitedSizeLobMode": true,
                            "LobMaxSize": ${LobMaxKilobytes}, "BatchApplyEnabled": false},
         "FullLoadSettings": {"CommitRate": 1000, "MaxFullLoadSubTasks": 2},
         "ChangeProcessingDdlHandlingPolicy": {"HandleSourceTableDropped": false,
                                               "HandleSourceTableTruncated": false},
         "ErrorBehavior": {"DataErrorPolicy": "SUSPEND_TABLE", "DataTruncationErrorPolicy": "SUSPEND_TABLE",
                           "ApplyErrorFailOnTruncationDdl": true, "FailOnNoTablesCaptured": true},
         "Logging": {"EnableLogging": true}}

Outputs:
  TaskArn:
    Description: CloudFormation does not start the task.
    Value: !Ref Task
  TargetEndpointArn:
    Description: For the DmsEndpointArn parameter of template.yaml.
    Value: !Ref Target
