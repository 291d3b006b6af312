from workspace_gateway.dashboard import assets
from workspace_gateway.dashboard.pages import sign_in

ROUTERS = [assets.router, sign_in.router]
