class Renderable: pass
