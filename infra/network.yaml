AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  A VPC for Tailrace with two private subnets and no route to the internet. Endpoints carry the
  AWS calls of the functions, the Kafka trigger and DMS, so no NAT gateway is needed.

Parameters:
  Cidr:
    Type: String
    Default: 10.42.0.0/16
    AllowedPattern: '(\d{1,3}\.){3}\d{1,3}/(1[6-9]|2[0-3])'
    Description: Addresses of the VPC, from /16 to /23.
  S3PrefixListId:
    Type: String
    AllowedPattern: pl-[0-9a-f]+
    Description: The managed prefix list com.amazonaws.REGION.s3, which CloudFormation cannot look up.
  PeerCidr:
    Type: String
    Default: ""
    AllowedPattern: '^$|(\d{1,3}\.){3}\d{1,3}/([89]|[12]\d|3[0-2])'
    Description: A peered network that holds databases or brokers, /8 or narrower. Optional.
  KafkaEndpoints:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Lambda, STS and SQS, which an on-demand Kafka trigger calls from the brokers' VPC.
  FileEndpoints:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: SQS and DMS, which the S3 function calls.

Conditions:
  HasPeer: !Not [!Equals [!Ref PeerCidr, ""]]
  ForKafka: !Equals [!Ref KafkaEndpoints, "true"]
  ForFiles: !Equals [!Ref FileEndpoints, "true"]
  ForQueues: !Or [!Condition ForKafka, !Condition ForFiles]

Resources:
  Vpc:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: !Ref Cidr
      EnableDnsSupport: true
      EnableDnsHostnames: true
      Tags: [{Key: Name, Value: !Ref AWS::StackName}]

  SubnetA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      AvailabilityZone: !Select [0, !GetAZs ""]
      CidrBlock: !Select [0, !Cidr [!Ref Cidr, 2, 8]]

  SubnetB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      AvailabilityZone: !Select [1, !GetAZs ""]
      CidrBlock: !Select [1, !Cidr [!Ref Cidr, 2, 8]]

  RouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId: !Ref Vpc

  SubnetARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref SubnetA, RouteTableId: !Ref RouteTable}

  SubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref SubnetB, RouteTableId: !Ref RouteTable}

  ClientGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Functions, Kafka pollers and DMS. Nothing connects to them.
      VpcId: !Ref Vpc
      SecurityGroupEgress:
        - {Description: Servers and endpoints, IpProtocol: tcp, FromPort: 443, ToPort: 65535, CidrIp: !Ref Cidr}
        - {Description: S3, IpProtocol: tcp, FromPort: 443, ToPort: 443, DestinationPrefixListId: !Ref S3PrefixListId}
        - !If
          - HasPeer
          - {Description: Peered servers, IpProtocol: tcp, FromPort: 1024, ToPort: 65535, CidrIp: !Ref PeerCidr}
          - !Ref AWS::NoValue

  ServerGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Databases and brokers, open to the client group only.
      VpcId: !Ref Vpc
      SecurityGroupIngress:
        - {Description: MySQL, IpProtocol: tcp, FromPort: 3306, ToPort: 3306, SourceSecurityGroupId: !Ref ClientGroup}
        - {Description: PostgreSQL, IpProtocol: tcp, FromPort: 5432, ToPort: 5432, SourceSecurityGroupId: !Ref ClientGroup}
        - {Description: Redshift, IpProtocol: tcp, FromPort: 5439, ToPort: 5439, SourceSecurityGroupId: !Ref ClientGroup}
        - {Description: Kafka, IpProtocol: tcp, FromPort: 9092, ToPort: 9098, SourceSecurityGroupId: !Ref ClientGroup}
        - {Description: MongoDB, IpProtocol: tcp, FromPort: 27017, ToPort: 27017, SourceSecurityGroupId: !Ref ClientGroup}
      SecurityGroupEgress:
        - {Description: Servers and endpoints, IpProtocol: tcp, FromPort: 443, ToPort: 65535, CidrIp: !Ref Cidr}
        - {Description: S3, IpProtocol: tcp, FromPort: 443, ToPort: 443, DestinationPrefixListId: !Ref S3PrefixListId}

  # An MSK trigger's pollers run in the cluster's own security group.
  BrokersFromPollers:
    Type: AWS::EC2::SecurityGroupIngress
    Condition: ForKafka
    Properties:
      Description: Kafka, from the pollers of an MSK trigger
      GroupId: !Ref ServerGroup
      SourceSecurityGroupId: !Ref ServerGroup
      IpProtocol: tcp
      FromPort: 9092
      ToPort: 9098

  EndpointGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Interface endpoints.
      VpcId: !Ref Vpc
      SecurityGroupIngress:
        - {Description: Clients, IpProtocol: tcp, FromPort: 443, ToPort: 443, SourceSecurityGroupId: !Ref ClientGroup}
        - {Description: MSK pollers, IpProtocol: tcp, FromPort: 443, ToPort: 443, SourceSecurityGroupId: !Ref ServerGroup}
      SecurityGroupEgress:
        - {Description: Replaces the default rule that allows everything, IpProtocol: "-1", CidrIp: 127.0.0.1/32}

  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      VpcEndpointType: Gateway
      RouteTableIds: [!Ref RouteTable]

  SecretsManagerEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.secretsmanager
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds: [!Ref SubnetA, !Ref SubnetB]
      SecurityGroupIds: [!Ref EndpointGroup]

  LambdaEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: ForKafka
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.lambda
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds: [!Ref SubnetA, !Ref SubnetB]
      SecurityGroupIds: [!Ref EndpointGroup]

  StsEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: ForKafka
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.sts
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds: [!Ref SubnetA, !Ref SubnetB]
      SecurityGroupIds: [!Ref EndpointGroup]

  SqsEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: ForQueues
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.sqs
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds: [!Ref SubnetA, !Ref SubnetB]
      SecurityGroupIds: [!Ref EndpointGroup]

  DmsEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: ForFiles
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.dms
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds: [!Ref SubnetA, !Ref SubnetB]
      SecurityGroupIds: [!Ref EndpointGroup]

Outputs:
  VpcId:
    Value: !Ref Vpc
  RouteTableId:
    Description: Add the route to a peered network here.
    Value: !Ref RouteTable
  SubnetIds:
    Value: !Sub ${SubnetA},${SubnetB}
  ClientSecurityGroupId:
    Description: For the functions, a self-managed Kafka trigger and DMS.
    Value: !Ref ClientGroup
  ServerSecurityGroupId:
    Description: Attach it to databases and brokers in this VPC.
    Value: !Ref ServerGroup
  SecretsManagerHost:
    Description: For the parameter of that name in the DMS stacks.
    # Each entry is a hosted zone, a colon and a name. The first serves the whole Region.
    Value: !Select [1, !Split [":", !Select [0, !GetAtt SecretsManagerEndpoint.DnsEntries]]]
