# entroping: tags=smoke

# Plain Hurl (https://hurl.dev). Change the path to one that your API serves.
GET {{base_url}}/health
HTTP 200
